// The keyboard, and the sheet that explains it.

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Rows of keys, what they do, and the action, which is given the position of its key. */
function shortcuts({ index, store, step, root, fullScreen }, { zoom }) {
  const { state } = store;
  const flip = (key) => () => store.set({ [key]: !state[key] });
  function nextObject(forward) {
    const names = ["", ...highestFirst(state.work?.objects ?? []).map((column) => index.objects[column])];
    store.set({ object: names.at((names.indexOf(state.object) + (forward ? 1 : -1)) % names.length) });
  }
  function search() {
    const box = root.querySelector(".search");
    if (!box.offsetParent) store.set({ wall: true });
    box.focus();
  }
  const halfRow = Math.ceil(index.grid[1] / 2);
  const remove = (more) => clamp(state.deleted + (more ? halfRow : -halfRow), 0, patchCount(index));
  return [
    [["ArrowLeft", "ArrowRight"], "Previous or next painting", (forward) => step(forward ? 1 : -1)],
    [["[", "]"], "Previous or next object", nextObject],
    [[",", "."], "Delete fewer or more patches", (more) => store.set({ deleted: remove(more) })],
    [["-", "+"], "Zoom out or in", (closer) => zoom(closer ? 1 : -1)],
    [["0"], "Whole painting", () => store.set(WHOLE_PICTURE)],
    [["o", "b", "s"], "Overlay, boxes, saliency", (which) => flip(["overlay", "boxes", "saliency"][which])()],
    [["l"], "Language", () => store.set({ language: state.language === "ko" ? "en" : "ko" })],
    [["g"], "All thumbnails", flip("wall")],
    [["f"], "Full screen", fullScreen],
    [["/"], "Search", search],
    [["?"], "This sheet", flip("help")],
  ];
}

function keyboard(viewer, painting) {
  const { store, root } = viewer;
  const rows = shortcuts(viewer, painting);

  function act({ key, shiftKey, target }) {
    if (key === "Escape") return () => store.set({ help: false, probe: null, wall: false });
    if (target.matches("select, .search") || (target.matches("input") && key in DIRECTIONS)) return null;
    if (shiftKey && key in DIRECTIONS) return () => painting.nudge(...DIRECTIONS[key]);
    const pressed = key === "=" ? "+" : key.length === 1 ? key.toLowerCase() : key;
    const [keys, , action] = rows.find(([keys]) => keys.includes(pressed)) ?? [];
    return action && (() => action(keys.indexOf(pressed)));
  }

  root.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation(); // the book and JupyterLab have their own uses for these keys
    const action = !event.defaultPrevented && !event.isComposing && act(event);
    if (!action) return;
    event.preventDefault();
    action();
  });

  // A control that vanishes would take the focus, and so the keys, out of the viewer with it.
  root.addEventListener("focusout", ({ target, relatedTarget }) => {
    if (relatedTarget) return;
    queueMicrotask(() => {
      if (!target.offsetParent || target.disabled) root.focus({ preventScroll: true });
    });
  });

  const shown = { ArrowLeft: "←", ArrowRight: "→" };
  const cap = (key) => el("kbd", {}, shown[key] ?? key);
  const line = ([keys, meaning]) => [el("dt", {}, keys.map(cap)), el("dd", {}, meaning)];
  const pointer = [
    [["Shift", "arrows"], "Read the objects patch by patch"],
    [["Ctrl", "wheel"], "Zoom; or pinch, or double-click"],
  ];
  const sheet = el(".shortcuts", {}, el("h3", {}, "Keys"), el("dl", {}, [...rows, ...pointer].map(line)));
  store.watch(["help"], ({ help }) => (sheet.hidden = !help));
  return sheet;
}
