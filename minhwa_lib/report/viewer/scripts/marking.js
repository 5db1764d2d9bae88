// Saying what a selected box is, and asking where else it is.

/** The buttons and keys for a table's selection. */
function verdictButtons(judge, findLike, clear, table) {
  const remove = keyedButton(".quiet", "Remove mark", "", clear);
  table.watch(["selection"], ({ selection }) => (remove.hidden = !selection?.mark));
  const nodes = [
    keyedButton(".yes", "Confirm", "Y", () => judge("confirmed")),
    keyedButton(".no", "Reject", "N", () => judge("rejected")),
    keyedButton("", "Find this detail", "E", findLike),
    remove,
  ];
  const keys = [
    [["y", "n"], "Confirm or reject the box", once((no) => judge(no ? "rejected" : "confirmed"))],
    [["e"], "Find this detail elsewhere", once(findLike)],
    [["Delete"], "Remove your mark", once(clear)],
  ];
  return { nodes, keys };
}

/** In the paintings' room: her marks on the open painting, and the bar that appears with a selection. */
function markingBar({ index, store, desk, messages, root }) {
  const { state } = store;
  const look = latestOnly(async (work) => work && desk.call("look", { id: work.card.id }));

  async function loadMarks() {
    const seen = await look(state.work);
    if (!seen) return;
    const marks = seen.marks.map((mark) => markOutline(mark, seen.frame));
    store.set({ marks, scanFrame: seen.frame, editable: true });
  }
  store.watch(["work"], () => store.set({ marks: [], editable: false }));
  store.watch(["work", "undone", "tab"], ({ tab }) => tab || messages.attempt("marks", loadMarks));

  const selectedDetail = () => ({ id: state.work.card.id, box: toPixels(state.selection.box, state.scanFrame) });

  function judge(verdict) {
    if (!state.selection || state.saving) return;
    const word = form.input.value.normalize("NFC").trim();
    if (!word) return form.input.focus();
    const { selection, work } = state;
    const origin = { replaces: selection.mark?.key ?? "", drawn: Boolean(selection.drawn) };
    const request = { word, verdict, ...selectedDetail(), ...origin };
    async function save() {
      if (!(await desk.decide("judge", request, `“${word}” in “${titleOf(work.card)}”`, save))) return;
      if (state.selection === selection) store.set({ selection: null });
      messages.attempt("marks", loadMarks);
    }
    root.focus({ preventScroll: true });
    save();
  }

  const findLike = () => state.selection && store.set({ tab: "motifs", motif: "", like: spellLike(selectedDetail()) });
  const { nodes, keys } = verdictButtons(judge, findLike, () => state.selection?.mark && judge("cleared"), store);
  const close = iconButton("close", "Drop this box", () => store.set({ selection: null }));
  close.type = "button";
  const form = wordForm(".floating.verdicts", "What is this?", () => judge("confirmed"), nodes, close);
  store.watch(["selection"], ({ selection, object }) => {
    const isNew = form.node.hidden || !(selection?.drawn || selection?.adjusted);
    if (selection && isNew) form.input.value = selection.word ?? objectWord(index, index.objects.indexOf(object));
    form.node.hidden = !selection;
  });
  form.input.addEventListener("focus", () => form.suggest(state.about?.motifs ?? []));
  return { node: form.node, keys };
}
