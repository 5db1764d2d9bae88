// The whole viewer. A home gives it a `source`, whose `data` and `image` each promise one file.

function followTheme(root) {
  const [page, lab] = [document.documentElement.dataset, document.body.dataset];
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const apply = () => {
    const dark = lab.jpThemeLight ? lab.jpThemeLight === "false" : (page.theme ?? system) === "dark";
    root.classList.toggle("dark", dark);
  };
  const observer = new MutationObserver(apply);
  observer.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  observer.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  apply();
  return observer;
}

/** Keep the open `work` and its `map` in step with the chosen id and object. */
function followChoice({ index, store, source, fail }) {
  const cards = new Map(index.cards.map((card) => [card.id, card]));
  store.watch(["id", "search", "words"], (state) => {
    const awaitingWords = state.search && !state.words;
    if (!cards.has(state.id) && !awaitingWords) store.set({ id: opening(index, state).id });
  });
  store.watch(["id"], ({ id }) => {
    const card = cards.get(id);
    if (!card) return;
    source.data(`works/${card.number}.js`).then((details) => {
      if (store.state.id !== id) return;
      // A zoom belongs to one painting, unless a fragment gave both.
      const view = store.state.restored !== id && store.state.work && WHOLE_PICTURE;
      fail(null);
      store.set({ work: openWork(card, details), restored: null, ...view });
    }, fail);
  });
  store.watch(["work", "object"], ({ work, object }) => {
    store.set({ map: work?.maps ? evidenceMap(work, index.objects.indexOf(object)) : null });
  });
}

function titleBar({ store, step }) {
  const [name, byline, link] = [el("h2"), el("p"), el("span")];
  const previous = iconButton("previous", "Previous painting", () => step(-1));
  const next = iconButton("next", "Next painting", () => step(1));
  store.watch(["work"], ({ work }) => {
    if (!work) return;
    name.textContent = name.title = titleOf(work.card);
    const { artist, label, era, source } = work.card;
    byline.textContent = [artist, label, era, source].filter(Boolean).join(" · ");
    const outward = { href: work.link, title: "The museum’s record", target: "_blank", rel: "noopener noreferrer" };
    put(link, /^https?:\/\//i.test(work.link) && el("a", outward, "Record ↗"));
  });
  return el(".title", {}, el("", { "aria-live": "polite" }, name, byline), link, previous, next);
}

function footnote({ origin, withheld }) {
  const hidden = withheld && `${withheld.toLocaleString("en")} withheld, as they may not be redistributed`;
  return [origin, hidden].filter(Boolean).map((sentence) => `${sentence}.`).join(" ");
}

/** Draw the viewer inside `host`. Resolves to its handle, or to null if there is nothing to show. */
async function mountViewer(host, source, firstFragment) {
  const root = el(".viewer", { tabindex: -1, role: "region", "aria-label": "Evidence explorer" });
  const alert = el("p.alert", { role: "alert" });
  const fail = (error) => put(alert, error?.message);
  put(host.attachShadow({ mode: "open" }), el("style", {}, STYLE), alert, root);
  const observers = [followTheme(root)];
  const index = await source.data("index.js").catch((error) => void fail(error));
  if (!index?.cards.length) {
    if (index) fail(new Error(`No painting can be shown: ${footnote({ withheld: index.withheld })}`));
    root.remove();
    return null;
  }
  index.cards.forEach((card, number) => (card.number = number));

  const store = createStore({ ...fromFragment(firstFragment(), index), help: false });
  const viewer = {
    index, store, source, root, fail,
    step(by) {
      const { matches, id } = store.state;
      const position = matches.findIndex((card) => card.id === id);
      const card = matches[position < 0 ? 0 : clamp(position + by, 0, matches.length - 1)];
      if (card) store.set({ id: card.id });
    },
    /** Wrap `layOut`, which measures `node`, so that it runs again whenever the node has another size. */
    sizedBy(node, layOut) {
      const size = () => `${node.clientWidth} ${node.clientHeight}`;
      let measured;
      // In the next frame, since laying out may resize what is observed.
      const observer = new ResizeObserver(() => size() !== measured && requestAnimationFrame(run));
      function run() {
        measured = size();
        layOut();
        // A page may hide us for less than a frame, as JupyterLab does for a new theme. Only a fresh look notices.
        observer.disconnect();
        observer.observe(node);
      }
      observers.push(observer);
      return run;
    },
    fullScreen: () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen?.()),
  };
  followChoice(viewer);
  const [{ filters, tally }, painting] = [filterBar(viewer), stage(viewer)];
  const tools = el(
    ".tools", {},
    toggle(store, "wall", iconButton("wall", "Browse all thumbnails", undefined, el("span", {}, "Browse"))),
    document.fullscreenEnabled && iconButton("screen", "Full screen", viewer.fullScreen),
    toggle(store, "help", iconButton("help", "Keyboard shortcuts")),
  );
  const controls = [objectPicker(viewer), overlayControls(viewer), deletionPanel(viewer)];
  const desk = el(".desk", {}, controls, el("p.note", {}, footnote(index)));
  put(
    root,
    el("header.top", {}, filters, tools),
    el(".shelf", {}, tally, gallery(viewer)),
    el(".easel", {}, titleBar(viewer), painting.node, desk),
    entryPanel(viewer),
    keyboard(viewer, painting),
  );
  store.watch(["wall"], ({ wall }) => root.classList.toggle("walled", wall));
  return {
    store,
    restore(fragment) {
      const view = fromFragment(fragment, index);
      store.set({ ...view, restored: view.id !== store.state.id && view.id });
    },
    close: () => observers.forEach((observer) => observer.disconnect()),
  };
}
