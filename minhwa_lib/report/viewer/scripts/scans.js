// The fourth room: new scans, dropped in to see their labels and motifs. They do not join the collection.

const RELIABILITY = {
  validated: "The model has held up on other collections.",
  unreliable: "The model did poorly on other collections, so do not rely on this.",
  unvalidated: "The model has not been shown to work outside this collection.",
};

function scanReport({ store: view }, { answer }, table) {
  function label({ label, class: name, probability, shortlist, status }) {
    const others = shortlist.filter((each) => each !== name);
    const score = el(".score.truth", {}, el("span", {}, name), el("span", {}, percent(probability)), bar(probability));
    const notes = [others.length && `Or perhaps ${others.join(", ")}.`, RELIABILITY[status] ?? status];
    return section("prediction", label, null, score, notes.map((note) => note && el("p.note", {}, note)));
  }

  function outline(motifs) {
    const { frame } = table.store.state.work.card;
    const outlineOf = (box, label) => ({ box: toShares(box, frame), kind: "found", label });
    const outlinesOf = ({ motif, boxes }) => boxes.map((box) => outlineOf(box, motif));
    table.store.set({ outlines: withoutRepeats(motifs.flatMap(outlinesOf)), selection: null });
  }

  function chip(found) {
    function onclick() {
      outline([found]);
      for (const each of chips) each.setAttribute("aria-pressed", each === button);
    }
    const button = el("button.chip", { onclick }, found.motif, el("small", {}, percent(found.score)));
    return button;
  }

  const chips = answer.motifs.map(chip);
  outline(answer.motifs.slice(0, GUESSES_AT_ONCE));
  const guesses = chips.length ? el(".chips", {}, chips) : el("p.note", {}, "None is likely.");
  const missing = view.state.about?.unavailable.labels ?? "This run has no model of any label.";
  return [
    answer.labels.length ? answer.labels.map(label) : section("prediction", "Labels", null, el("p.note", {}, missing)),
    section("found", "Guessed motifs", null, guesses),
  ];
}

function scansRoom(viewer) {
  const { store: view, desk, root } = viewer;
  const store = createStore({ scans: [], current: null });
  const table = lightTable(viewer);
  let turn = Promise.resolve();

  async function read(scan) {
    try {
      scan.answer = await desk.call("label", { name: scan.file.name }, await scan.file.arrayBuffer());
      scan.thumbnail = picture(desk.image("detail", { id: scan.answer.id, size: 120 }));
    } catch (error) {
      scan.error = error.message;
    }
    store.set({ scans: [...store.state.scans], ...(scan === store.state.current && { finished: scan }) });
  }

  function add(files) {
    const added = [...files].map((file) => ({ file }));
    if (!added.length) return;
    view.set({ ...VIEW.room, tab: "scans" });
    store.set({ scans: [...store.state.scans, ...added], current: added[0] });
    for (const scan of added) turn = turn.then(() => read(scan));
  }

  function onDrag(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault(); // or the browser would leave the desk to show the file
    event.stopPropagation();
    if (event.type === "drop") add(event.dataTransfer.files);
  }
  root.addEventListener("dragover", onDrag);
  root.addEventListener("drop", onDrag);

  function onchange() {
    add(chooser.files);
    chooser.value = "";
  }
  const chooser = el("input", { type: "file", multiple: true, hidden: true, onchange });
  const choose = () => keyedButton(".primary", "Choose scans…", "", () => chooser.click());

  function statusOf({ answer, error }) {
    if (!answer) return error ?? "Looking…";
    return answer.labels.map((each) => each.class).join(" · ");
  }
  const list = el("nav.queues", { "aria-label": "New scans" });
  store.watch(["scans", "current"], ({ scans, current }) => {
    const button = (scan) =>
      el(
        scan.error ? "button.refused" : "button",
        { "aria-pressed": String(scan === current), onclick: () => store.set({ current: scan }) },
        scan.thumbnail, el("b", {}, scan.file.name), el("small", {}, statusOf(scan)),
      );
    put(list, choose(), scans.map(button));
  });

  function findLike() {
    const { selection, work } = table.store.state;
    if (!selection) return;
    const detail = { id: work.card.id, box: toPixels(selection.box, work.card.frame) };
    view.set({ tab: "motifs", like: spellLike(detail) });
  }
  const find = keyedButton(".primary", "Find this detail in the collection", "E", findLike);
  const actions = el(".floating.verdicts", {}, find);
  table.node.append(actions);
  table.store.watch(["selection"], ({ selection }) => (actions.hidden = !selection));

  const [name, note, report] = [el("h2"), el("p"), el("aside.entry")];
  const welcome = el(
    ".welcome.dropzone", {},
    el("h2", {}, "Drop new scans here"),
    el("p", {}, "See their labels and motifs. They stay on this computer, and are not added to the collection."),
    choose(),
  );
  const easel = el(".easel", {}, el(".title", {}, el("", {}, name, note)), table.node);
  const node = el(".room.scans", {}, chooser, welcome, list, easel, report);
  store.watch(["current", "finished"], ({ current }) => {
    node.classList.toggle("idle", !current);
    put(name, current?.file.name);
    const hint = "Drag a box on it to find that detail in the collection.";
    put(note, current && (current.answer ? hint : statusOf(current)));
    table.show({ work: current?.answer ? scanOf(desk, current.answer) : null, editable: true });
    put(report, current?.answer && scanReport(viewer, current, table));
  });

  function step(forward) {
    const { scans, current } = store.state;
    store.set({ current: scans[scans.indexOf(current) + (forward ? 1 : -1)] ?? current });
  }
  const keys = () => [
    [["ArrowLeft", "ArrowRight"], "Previous or next scan", step],
    [["e"], "Find the selected detail", once(findLike)],
    ...table.keys(),
  ];
  return { title: "New scans", node, keys };
}
