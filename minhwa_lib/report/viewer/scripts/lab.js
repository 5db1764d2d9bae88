// The home in JupyterLab: files come through the kernel, and the view lives in the widget's `fragment`.

const IMAGES_KEPT = 1000;
const MOST_MEGABYTES = 10; // Jupyter's server drops the connection over a much longer message

const blobAddress = (jpeg) => URL.createObjectURL(new Blob([jpeg], { type: "image/jpeg" }));

function fromKernel(model) {
  const [waiting, images] = [new Map(), new Map()];
  model.on("msg:custom", ({ ticket, error }, [buffer] = []) => {
    const { resolve, reject } = waiting.get(ticket) ?? {}; // another view of the same widget may have asked
    waiting.delete(ticket);
    if (error) reject?.(new Error(error));
    else resolve?.(buffer);
  });

  const bytes = (action, given, payload) =>
    new Promise((resolve, reject) => {
      if (payload?.byteLength > MOST_MEGABYTES * 1e6) {
        throw new Error(`A notebook takes scans of up to ${MOST_MEGABYTES} MB. “minhwa desk” takes larger ones.`);
      }
      const ticket = Math.random();
      waiting.set(ticket, { resolve, reject });
      model.send({ ticket, action, arguments: given }, undefined, payload ? [payload] : []);
    });
  const call = async (...request) => JSON.parse(new TextDecoder().decode(await bytes(...request)));

  function forget(key) {
    images.get(key)?.then(URL.revokeObjectURL, () => {});
    images.delete(key);
  }

  function image(action, given) {
    const key = JSON.stringify([action, given]);
    if (!images.has(key)) {
      if (images.size >= IMAGES_KEPT) forget(images.keys().next().value);
      const address = bytes(action, given).then(blobAddress);
      address.catch(() => forget(key)); // so that it can be tried again
      images.set(key, address);
    }
    return images.get(key);
  }

  return {
    data: (name) => call("file", { name }),
    image: (name) => image("file", { name }),
    desk: model.get("_has_desk") ? { call, bytes, image } : undefined,
    close: () => [...images.keys()].forEach(forget),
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
