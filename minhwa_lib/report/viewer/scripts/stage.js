// The painting under its maps: object evidence in one pane, and gradient saliency in another.

const OBJECTS_AT_POINTER = 3;

/** The deleted patches, over a pane. Without a map to order them, the only order left is the gradient's. */
function holes({ index, store }, mapKey) {
  const [rows, columns] = index.grid;
  const patches = indices(rows * columns).map(() => el("i"));
  const node = el(".patches", { style: `--rows:${rows};--columns:${columns}` }, patches);
  store.watch(["work", mapKey, "deleted"], ({ work, [mapKey]: map, deleted }) => {
    node.hidden = !deleted || !work?.surrogate;
    if (node.hidden) return;
    const order = mapKey === "map" && map ? patchOrder(map, index.grid) : highestFirst(work.surrogate.saliency);
    const gone = new Set(order.slice(0, deleted));
    patches.forEach((patch, number) => patch.classList.toggle("gone", gone.has(number)));
  });
  return node;
}

/** The cell under the pointer, and a tip that lists its likeliest objects. */
function probeTip({ index, store }, { frame, sheet, reveal }, room) {
  const [cursor, tip] = [el(".cursor"), el(".tip", { "aria-live": "polite" })];
  function boxOf(cell, [rows, columns]) {
    return toShares([cell % columns, Math.floor(cell / columns), 1, 1], [0, 0, columns, rows]);
  }

  function probe({ clientX, clientY, buttons, pointerType }) {
    const [rows, columns] = store.state.work?.grid ?? [0, 0];
    const { left, top, width, height } = sheet.getBoundingClientRect();
    const row = Math.floor((rows * (clientY - top)) / height);
    const column = Math.floor((columns * (clientX - left)) / width);
    const inside = row >= 0 && row < rows && column >= 0 && column < columns;
    const isDragging = buttons && pointerType === "mouse";
    store.set({ probe: inside && !isDragging ? row * columns + column : null });
  }
  frame.addEventListener("pointermove", probe);
  frame.addEventListener("pointerdown", probe);
  frame.addEventListener("pointerleave", (event) => event.pointerType === "touch" || store.set({ probe: null }));

  store.watch(["probe", "work", "zoom", "x", "y", "overlay"], ({ probe, work, overlay }) => {
    tip.hidden = cursor.hidden = probe === null || !work?.objects.length || !overlay;
    if (tip.hidden) return;
    const likeliest = [...work.objects].sort((a, b) => b.map[probe] - a.map[probe]).slice(0, OBJECTS_AT_POINTER);
    const line = ({ column, map }) =>
      el("p", {}, el("span", {}, objectName(index, column)), percent(sigmoid(map[probe])));
    put(tip, likeliest.map(line));
    const [cell, space] = [place(cursor, boxOf(probe, work.grid)), room].map((each) => each.getBoundingClientRect());
    const fits = cell.right + tip.offsetWidth + 16 < space.right;
    const left = (fits ? cell.right + 8 : cell.left - tip.offsetWidth - 8) - space.left;
    tip.style.left = `${clamp(left, 4, space.width - tip.offsetWidth - 4)}px`;
    tip.style.top = `${clamp(cell.top - space.top, 4, space.height - tip.offsetHeight - 4)}px`;
  });
  sheet.append(cursor);
  room.append(tip);

  /** Move the probe by whole cells, and keep it in sight. */
  return function nudge(right, down) {
    if (!store.state.work?.grid) return;
    const [rows, columns] = store.state.work.grid;
    const from = store.state.probe ?? Math.floor(rows / 2) * columns + Math.floor(columns / 2);
    const row = clamp(Math.floor(from / columns) + down, 0, rows - 1);
    const column = clamp((from % columns) + right, 0, columns - 1);
    store.set({ probe: row * columns + column });
    reveal(boxOf(store.state.probe, [rows, columns]));
  };
}

function evidenceCaption(index, { work, object }) {
  const column = index.objects.indexOf(object);
  const [first] = work ? objectsShown(work, column) : [];
  const several = first?.named ? "What the catalogue names" : "The likeliest guesses";
  if (column < 0) return first && [el("b", {}, several), " · choose one for its own map"];
  const name = el("b", {}, heading(objectName(index, column)));
  if (!first) return [name, " · not found in this painting"];
  const standing = first.named ? "in the catalogue" : first.score >= LIKELY ? "a guess" : "probably absent";
  return [name, ` · peaks at ${percent(first.score)} · ${standing}`];
}

function stage(viewer) {
  const { index, store, sizedBy } = viewer;
  const [evidence, gradient] = [pane(viewer, store), pane(viewer, store, "gradient", COOL)];
  evidence.sheet.append(holes(viewer, "map"));
  gradient.sheet.append(holes(viewer, "gradient"));
  const { buttons, keys } = equip(store, evidence);
  const captions = [el("figcaption"), el("figcaption")];
  const second = el("figure.pane.gradient", {}, gradient.node, captions[1]);
  const node = el(
    ".stage",
    { tabindex: 0, role: "group", "aria-label": "The painting. Shift and the arrow keys read it patch by patch." },
    el("figure.pane.evidence", {}, evidence.node, captions[0]), second, buttons,
  );
  const nudge = probeTip(viewer, evidence, node);

  store.watch(["work", "object"], (state) => {
    put(captions[0], evidenceCaption(index, state));
    put(captions[1], el("b", {}, "Gradient saliency"), ` · for ${state.work?.card.label}`);
  });

  function split() {
    second.hidden = !store.state.gradient;
    const [width, height, ratio] = [node.clientWidth, node.clientHeight, store.state.work?.card.ratio];
    node.classList.toggle("stacked", fittedWidth(width, height / 2, ratio) > fittedWidth(width / 2, height, ratio));
  }
  store.watch(["work", "gradient"], sizedBy(node, split));

  // On a scroll, a chosen object may lie far out of sight. A view that the address or the user has moved is kept.
  store.watch(["work", "object"], (state) => {
    const { work, object, chosen } = state;
    const [shown] = work && object ? objectsShown(work, index.objects.indexOf(object)) : [];
    const isUnmoved = Object.entries(OPENING_VIEW).every(([key, value]) => state[key] === value);
    if (shown && (isUnmoved || chosen === object)) evidence.reveal(shown.places[0]?.box);
  });

  const arrows = Object.keys(DIRECTIONS);
  const probeKeys = [
    [arrows.map((key) => `Shift+${key}`), "", (which) => nudge(...DIRECTIONS[arrows[which]])],
    [["Shift", "arrows"], "Read the objects patch by patch"],
  ];
  return { node, keys: () => [...keys(), ...probeKeys] };
}
