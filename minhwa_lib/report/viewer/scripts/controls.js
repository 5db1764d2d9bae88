// What is laid over the painting: which object, how strongly, and with what beside it.

const GUESS_CHIPS = 5;

/** An object's name, with its Korean one first if the catalogue is Korean. */
function objectName({ objects, korean }, column) {
  const name = objects[column];
  return korean?.[column] && korean[column] !== name ? `${korean[column]} ${name}` : name;
}

/** The word under which a desk would file an object. */
function objectWord({ objects, korean }, column) {
  const name = objects[column] ?? "";
  return UNSPACED.test(name) ? name : korean?.[column] || name;
}

const columnOf = (index, word) =>
  index.objects.findIndex((name, column) => word === name || word === objectWord(index, column));

const chooseObject = (store, object) => store.set({ object, chosen: object, overlay: true });

function objectPicker({ index, store }) {
  const node = el(".objects", { role: "group", "aria-label": "Objects" });

  function chip(value, ...text) {
    const onclick = () => chooseObject(store, store.state.object === value ? "" : value);
    return el("button.chip", { value, onclick }, text);
  }

  function group(kind, title, objects, ...after) {
    function chipOf({ column, score }) {
      return chip(index.objects[column], objectName(index, column), el("small", {}, percent(score)));
    }
    const members = [...objects.map(chipOf), ...after].filter(Boolean);
    if (!members.length) return null;
    return el(`.${kind}`, { role: "group", "aria-label": title }, el("h3", {}, title), el("", {}, members));
  }

  function menu(objects) {
    const option = ({ column, score }) =>
      el("option", { value: index.objects[column] }, `${objectName(index, column)} ${percent(score)}`);
    const onchange = (event) => chooseObject(store, event.target.value);
    const blank = el("option", { value: "" }, "More");
    if (!objects.length) return null;
    return el("select", { "aria-label": "More objects", onchange }, blank, objects.map(option));
  }

  store.watch(["work"], ({ work }) => {
    const named = work?.objects.filter((object) => object.named) ?? [];
    const others = work?.objects.slice(named.length) ?? [];
    const guesses = others.filter((object) => object.score >= LIKELY).slice(0, GUESS_CHIPS);
    const rest = menu(others.slice(guesses.length));
    const none = rest && !guesses.length && el("span.note", {}, "None is likely");
    put(node, group("named", "Catalogued", named), group("guesses", "Guesses", guesses, none, rest));
  });
  store.watch(["work", "object"], ({ object }) => {
    for (const each of node.querySelectorAll("button")) each.setAttribute("aria-pressed", each.value === object);
    for (const select of node.querySelectorAll("select")) {
      select.value = object;
      if (select.selectedIndex < 0) select.value = "";
      select.classList.toggle("chosen", Boolean(select.value));
    }
  });
  return node;
}

function overlayControls({ store }) {
  const range = (key, label) => el("label.range", {}, label, slider(store, key, label, 100));
  const [overlay, boxes, saliency] = ["overlay", "boxes", "saliency"].map((key) =>
    toggle(store, key, el("button.switch", {}, heading(key))),
  );
  const ranges = el(".ranges", {}, range("opacity", "Opacity"), range("threshold", "Threshold"));
  const node = el(".controls", {}, el(".switches", {}, overlay, boxes, saliency), ranges);
  store.watch(["work"], ({ work }) => {
    node.hidden = !work?.objects.length && !work?.surrogate;
    boxes.disabled = !work?.boxes?.length;
    saliency.disabled = !work?.surrogate;
  });
  store.watch(["map", "gradient"], ({ map, gradient }) => (ranges.hidden = !map && !gradient));
  return node;
}
