// The home in the rendered book: files come from disk, and the view lives in the address.

const host = document.currentScript.parentElement.querySelector(".minhwa-explorer");
const addressOf = (file) => `${host.dataset.folder}/${file}`;

function loadScript(file) {
  const script = el("script", { src: addressOf(file) });
  const failure = new Error(`Cannot load ${addressOf(file)}. Keep that folder beside this page, or rerun the cell.`);
  return new Promise((resolve, reject) => {
    script.onload = () => resolve(script.minhwa);
    script.onerror = () => reject(failure);
    document.head.append(script);
  }).finally(() => script.remove());
}

const fromDisk = { data: loadScript, image: async (file) => addressOf(file) };
const namesView = () => location.hash.includes("="); // other fragments are the page's own headings

mountViewer(host, fromDisk, () => location.hash).then((viewer) => {
  if (!viewer) return;
  let written = toFragment(viewer.store.state);
  if (namesView()) host.scrollIntoView({ block: "end" });
  whenSettled(viewer.store, (state) => {
    if (written !== toFragment(state)) history.replaceState(null, "", `#${(written = toFragment(state))}`);
  });
  addEventListener("hashchange", () => namesView() && viewer.restore(location.hash));
});
