// The whole viewer. A home gives it a `source`, whose `data` and `image` each promise one file, and which may have a
// `desk`, whose `call`, `bytes` and `image` promise an action's answer as JSON, as bytes or as an address.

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

/** Wrap `layOut`, which measures `node`, so that it runs again whenever the node has another size. */
function watchSize(node, layOut, observers) {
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
}

/** The buttons that lead to the rooms. A room that she leaves remembers what she was doing there. */
function tabBar({ store }, rooms) {
  const left = {};
  function enter(tab) {
    store.set({ ...VIEW.room, ...left[tab], tab });
    rooms[tab].enter?.();
  }
  const buttons = Object.entries(rooms).map(([value, { title }]) =>
    el("button", { role: "tab", value, onclick: () => enter(value) }, title),
  );
  store.watch(Object.keys(VIEW.room), (state) => {
    left[state.tab] = Object.fromEntries((VIEW.tabs[state.tab] ?? []).map((key) => [key, state[key]]));
    for (const button of buttons) button.ariaSelected = button.value === state.tab;
  });
  return el("nav.tabs", { role: "tablist" }, buttons);
}

/** Build the rooms, and show the one that the view names. Returns the listener for keys. */
function furnish(viewer) {
  const { store, root, desk, messages } = viewer;
  const rooms = { "": paintingsRoom(viewer) };
  if (viewer.canFind) rooms.motifs = motifsRoom(viewer);
  if (desk) Object.assign(rooms, { review: reviewRoom(viewer), scans: scansRoom(viewer) });
  store.watch(["tab"], ({ tab }) => {
    for (const [name, { node }] of Object.entries(rooms)) node.hidden = name !== tab;
    if (tab in rooms) return;
    messages.fail("tab", "That address needs the desk, which the command “minhwa desk” opens.");
    store.set(VIEW.room);
  });

  const fullScreen = () => (document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen?.());
  const everywhere = [
    ...(desk ? [[["z"], "Undo", once(desk.undo)]] : []),
    [["f"], "Full screen", fullScreen],
    [["?"], "This sheet", () => store.set({ help: !store.state.help })],
    [["Escape"], "", () => store.set({ help: false, exporting: false })],
  ];
  const { sheet, onKey } = keyboard(viewer, () => [...(rooms[store.state.tab]?.keys() ?? []), ...everywhere]);
  const tools = el(
    ".tools", {},
    desk && deskTools(viewer),
    document.fullscreenEnabled && iconButton("screen", "Full screen", fullScreen),
    toggle(store, "help", iconButton("help", "Keyboard shortcuts")),
  );
  const top = el("header.top", {}, tabBar(viewer, rooms), tools);
  put(root, top, messages.node, Object.values(rooms).map(({ node }) => node), sheet);
  return onKey;
}

/** The index, once it has loaded, however many times she has to try. */
const loadIndex = (source, messages) =>
  new Promise((resolve) => messages.attempt("index", async () => resolve(await source.data("index.js"))));

/** Draw the viewer inside `host`. Resolves to its handle, or to null if there is nothing to show. */
async function mountViewer(host, source, firstFragment) {
  const messages = messageBar();
  const root = el(".viewer.empty", { tabindex: -1, role: "region", "aria-label": "Evidence explorer" }, messages.node);
  put(host.attachShadow({ mode: "open" }), el("style", {}, STYLE), root);
  const observers = [followTheme(root)];
  const index = await loadIndex(source, messages);
  if (!index.cards.length) {
    messages.fail("empty", `No painting can be shown: ${footnote({ withheld: index.withheld })}`);
    return null;
  }
  root.classList.remove("empty");
  index.cards.forEach((card, number) => (card.number = number));

  const derived = { matches: [], words: null, gradient: null, probe: null, marks: [], help: false, exporting: false };
  const store = createStore({ ...fromFragment(firstFragment(), index), ...EMPTY_TABLE, ...derived });
  const onKey = furnish({
    index, store, source, root, messages,
    cards: new Map(index.cards.map((card) => [card.id, card])),
    desk: source.desk && withDecisions(source.desk, store, messages),
    canFind: Boolean(source.desk || index.searches),
    sizedBy: (node, layOut) => watchSize(node, layOut, observers),
    open: (id, more) => store.set({ ...opened(store.state, id), ...VIEW.room, wall: false, ...more }),
  });
  return {
    store,
    onKey,
    restore: (fragment) => store.set({ ...fromFragment(fragment, index), chosen: null }),
    close: () => observers.forEach((observer) => observer.disconnect()),
  };
}
