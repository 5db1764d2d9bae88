// What the book and the desk share: files that lie beside the page, and a view that lives in the address.

const host = document.currentScript.parentElement.querySelector(".minhwa-explorer");
const addressOf = (file) => `${host.dataset.folder}/${file}`;
const namesView = () => location.hash.includes("="); // other fragments are the page's own headings

/** `advice` says what to do about a file that cannot be loaded. */
function filesBeside(advice) {
  function data(file) {
    const script = el("script", { src: addressOf(file) });
    const failure = new Error(`Cannot load ${addressOf(file)}. ${advice}`);
    return new Promise((resolve, reject) => {
      script.onload = () => (script.minhwa ? resolve(script.minhwa) : reject(failure));
      script.onerror = () => reject(failure);
      document.head.append(script);
    }).finally(() => script.remove());
  }
  return { data, image: async (file) => addressOf(file) };
}

/** Another painting, filter, room or query is a step that Back returns from. A zoom or a slider is not. */
function followHistory({ store, restore }) {
  const steps = ["id", ...Object.keys(NO_FILTERS), "wall", ...Object.keys(VIEW.room)];
  let last = { ...store.state };
  let written = toFragment(last);
  let [isKeyHeld, wasTyping] = [false, false];

  function write(method, state) {
    if (method === "replaceState" && written === toFragment(state)) return;
    history[method](null, "", `#${(written = toFragment(state))}`);
  }

  function record() {
    const changed = steps.filter((key) => store.state[key] !== last[key]);
    // The viewer itself chooses the painting or the queue that an address leaves open.
    const isCompleting = changed.every((key) => !last[key] && (key === "id" || key === "queue"));
    const isTyping = changed.includes("search") || store.state.words !== last.words; // its answer may come late
    if (!isCompleting && !isKeyHeld && !(isTyping && wasTyping)) {
      write("replaceState", last);
      write("pushState", store.state);
    }
    if (changed.length) wasTyping = isTyping;
    last = { ...store.state };
  }

  store.watch([...Object.keys(DEFAULT_VIEW), "words"], () => queueMicrotask(record));
  whenSettled(store, (state) => write("replaceState", state));
  addEventListener("keydown", (event) => (isKeyHeld = event.repeat), { capture: true });
  addEventListener("keyup", () => (isKeyHeld = false), { capture: true });
  addEventListener("popstate", () => {
    if (location.hash && !namesView()) return;
    restore(location.hash);
    last = { ...store.state };
    [written, wasTyping] = [toFragment(last), false];
  });
}

async function openPage(source) {
  const viewer = await mountViewer(host, source, () => location.hash);
  if (!viewer) return null;
  followHistory(viewer);
  // The keys work on arrival, before anything in the viewer has the focus.
  const isElsewhere = (event) => event.target !== host && !event.target.closest?.("dialog");
  addEventListener("keydown", (event) => isElsewhere(event) && viewer.onKey(event), { capture: true });
  return viewer;
}
