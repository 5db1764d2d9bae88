// The view as plain values, and its spelling as a URL fragment. `VIEW` is view.json; views.py keeps the same rules.

const NO_FILTERS = VIEW.filters;
const OPENING_VIEW = VIEW.opening_view;
const DEFAULT_VIEW = { id: "", ...NO_FILTERS, ...VIEW.display, ...VIEW.room, ...OPENING_VIEW };

/** Another painting, whole, without the zoom, holes and object that belonged to the last. */
const opened = (state, id) => ({ ...OPENING_VIEW, id, deleted: 0, object: state.has });

function toFragment(state) {
  const spelt = (value) => (typeof value === "string" ? value : Number(Number(value).toFixed(4)));
  const changed = Object.keys(DEFAULT_VIEW).filter((key) => spelt(state[key]) !== spelt(DEFAULT_VIEW[key]));
  return String(new URLSearchParams(changed.map((key) => [key, spelt(state[key])])));
}

function fromFragment(fragment, index) {
  const view = { ...DEFAULT_VIEW };
  const limits = { ...VIEW.limits, deleted: patchCount(index) };
  for (const [key, text] of new URLSearchParams(fragment.replace(/^[^#]*#/, ""))) {
    const kind = typeof DEFAULT_VIEW[key];
    if (kind === "string") view[key] = text;
    if (kind === "boolean") view[key] = text === "1";
    if (kind === "number" && Number.isFinite(Number(text))) view[key] = clamp(Number(text), 0, limits[key]);
  }
  const implied = Object.keys(VIEW.tabs).find((tab) => VIEW.tabs[tab].some((key) => view[key]));
  return { ...view, deleted: Math.round(view.deleted), tab: view.tab || implied || "" };
}

/** A state, and whoever watches parts of it. */
function createStore(first) {
  const state = { ...first };
  const watchers = [];
  const changed = new Set();
  let notifying = false;
  return {
    state,
    /** Call `react` now, and whenever one of the keys changes. */
    watch(keys, react) {
      watchers.push([keys, react]);
      react(state);
    },
    set(changes) {
      for (const [key, value] of Object.entries(changes)) if (state[key] !== value) changed.add(key);
      Object.assign(state, changes);
      if (notifying) return;
      notifying = true;
      try {
        while (changed.size) {
          const due = watchers.filter(([keys]) => keys.some((key) => changed.has(key)));
          changed.clear();
          for (const [, react] of due) react(state);
        }
      } finally {
        notifying = false;
      }
    },
  };
}

/** Call `report` once the view has been still for a moment, as browsers ration changes to the address. */
function whenSettled(store, report) {
  let timer;
  store.watch(Object.keys(DEFAULT_VIEW), (state) => {
    clearTimeout(timer);
    timer = setTimeout(report, 120, state);
  });
}
