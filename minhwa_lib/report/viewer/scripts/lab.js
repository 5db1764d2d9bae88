// The home in JupyterLab: files come through the kernel, and the view lives in the widget's `fragment`.

function fromKernel(model) {
  const [waiting, images] = [new Map(), new Map()];
  const receive = ({ file }, [buffer] = []) => {
    waiting.get(file)?.forEach((settle) => settle(buffer));
    waiting.delete(file);
  };
  const bytes = (file) =>
    new Promise((resolve, reject) => {
      if (!waiting.has(file)) {
        waiting.set(file, []);
        model.send({ file });
      }
      const failure = new Error(`Cannot read ${file} in this run’s html/explorer folder.`);
      waiting.get(file).push((buffer) => (buffer ? resolve(buffer) : reject(failure)));
    });
  const blobAddress = (buffer) => URL.createObjectURL(new Blob([buffer], { type: "image/jpeg" }));
  model.on("msg:custom", receive);
  return {
    data: async (file) => JSON.parse(new TextDecoder().decode(await bytes(file))),
    image(file) {
      if (!images.has(file)) images.set(file, bytes(file).then(blobAddress));
      return images.get(file);
    },
    close: () => images.forEach((image) => image.then(URL.revokeObjectURL, () => {})),
  };
}

function syncFragment(model, { store, restore }) {
  let reporting = false;
  model.on("change:fragment", () => reporting || restore(model.get("fragment")));
  whenSettled(store, (state) => {
    reporting = true;
    model.set("fragment", toFragment(state));
    model.save_changes();
    reporting = false;
  });
}

function render({ model, el: output }) {
  const host = output.appendChild(el(".minhwa-explorer", { "data-lm-suppress-shortcuts": "true" }));
  host.style.setProperty("--height", "calc(100vh - 13rem)");
  const source = fromKernel(model);
  // Not awaited: a busy kernel answers late, and the notebook must not wait for it.
  const mounted = mountViewer(host, source, () => model.get("fragment"));
  mounted.then((viewer) => viewer && syncFragment(model, viewer));
  return () => {
    source.close();
    mounted.then((viewer) => viewer?.close());
  };
}

export default { render };
