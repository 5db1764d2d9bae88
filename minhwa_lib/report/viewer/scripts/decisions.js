// Keeping her decisions: saving them in order, saying when they are saved, undoing them, and exporting them.

/** Give a home's desk `decide`, which resolves to the answer once a decision is saved, and to null if it is not. */
function withDecisions(desk, store, messages) {
  const about = latestOnly(() => desk.call("about", {}));
  const refresh = () => messages.attempt("about", async () => store.set({ about: await about() }));
  let turn = Promise.resolve();

  async function decide(action, request, subject, retry) {
    const topic = `saving ${subject}`; // each has a message of its own, which no other success hides
    store.set({ saving: store.state.saving + 1, said: "" });
    const answer = turn.then(() => desk.call(action, request));
    turn = answer.catch(() => {});
    try {
      const saved = await answer;
      messages.settle(topic);
      store.set({ said: "Saved" });
      refresh();
      return saved;
    } catch (error) {
      messages.fail(topic, `Not saved: ${subject}. ${error.message}`, retry);
      store.set({ said: "Not saved" });
      return null;
    } finally {
      store.set({ saving: store.state.saving - 1 });
    }
  }

  async function undo() {
    const answer = await decide("undo", {}, "the undoing of your last decision");
    if (!answer) return;
    const { undone } = answer;
    store.set({ undone, said: undone ? `Undone: ${undone.text}` : "Nothing to undo" });
  }

  store.set({ saving: 0, said: "" });
  refresh();
  return { ...desk, decide, undo, refresh };
}

function download(bytes, name) {
  const href = URL.createObjectURL(new Blob([bytes]));
  el("a", { href, download: name }).click();
  setTimeout(URL.revokeObjectURL, 60_000, href);
}

function exportMenu({ store, desk, messages, root }) {
  const [summary, formats] = [el("p"), el(".formats")];
  const sign = (who) => who && desk.decide("sign", { who }, "your name");
  const signature = wordForm(".signature", "Your name", sign, el("button.action", {}, "Change"));
  const sheet = el(
    ".popover", {},
    el("h3", {}, "Export a copy with your decisions"), summary, formats,
    el("h3", {}, "Decisions are signed by"), signature.node,
  );
  const opener = iconButton("export", "Export", undefined, el("span", {}, "Export"));
  const node = el(".menu", {}, toggle(store, "exporting", opener), sheet);

  function option({ format, title, name }) {
    async function save() {
      store.set({ exporting: false, said: `Preparing ${name}…` });
      download(await desk.bytes("export", { format }).finally(() => store.set({ said: "" })), name);
      store.set({ said: `Exported ${name}` });
    }
    return el("button", { onclick: () => messages.attempt("export", save) }, el("b", {}, title), el("small", {}, name));
  }

  store.watch(["exporting", "about"], ({ exporting, about }) => {
    sheet.hidden = !exporting || !about;
    if (sheet.hidden) return;
    summary.textContent = `${counted(about.decisions, "decision")} so far. Your own files are never changed.`;
    signature.input.value = about.who;
    put(formats, about.exports.map(option));
  });
  root.addEventListener("pointerdown", (event) => node.contains(event.target) || store.set({ exporting: false }));
  return node;
}

/** What the top bar gains at a desk. */
function deskTools(viewer) {
  const { store, desk } = viewer;
  const status = el("span.saved", { role: "status" });
  const undo = iconButton("undo", "Undo", desk.undo, el("span", {}, "Undo"));
  store.watch(["saving", "said"], ({ saving, said }) => {
    status.textContent = status.title = saving ? "Saving…" : said;
  });
  store.watch(["about"], ({ about }) => {
    undo.disabled = !about?.undo;
    undo.title = about?.undo ? `Undo: ${about.undo}` : "Nothing to undo";
  });
  return [status, undo, exportMenu(viewer)];
}
