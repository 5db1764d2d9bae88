// The second room: ask for a motif by a word or a detail, and go through the wall of answers.

const MOTIFS_OFFERED = 60;

/** The box for the word, beside the detail that is the example, if there is one. */
function askingBar({ store, desk, root }, glossary) {
  function ask(motif) {
    store.set({ motif });
    root.focus({ preventScroll: true }); // so that the next key judges a hit
  }
  const example = el(".example");
  const form = wordForm(".asking", "Motif", ask, el("button.action.primary", {}, "Find"));
  form.node.prepend(example);
  store.watch(["motif"], ({ motif }) => (form.input.value = motif));
  store.watch(["like"], (state) => {
    const like = desk && queryOf(state)?.like;
    const drop = iconButton("close", "Search without this detail", () => store.set({ like: "" }));
    drop.type = "button";
    put(example, like && [picture(desk.image("detail", { ...like, size: 120 }), { alt: "Your detail" }), drop]);
    const usual = `${desk ? "Any word" : "A motif"}, in Korean or English: 호랑이, crane…`;
    form.input.placeholder = like ? "Name this detail, to confirm or reject its matches" : usual;
  });
  async function suggest() {
    const names = (await glossary()).flatMap(({ korean, name }) => [korean, name]);
    form.suggest([...new Set([...(store.state.about?.motifs ?? []), ...names])].filter(Boolean));
  }
  form.input.addEventListener("focus", () => suggest().catch(() => {}), { once: true }); // the room tells of a failure
  return form;
}

/** Before any search: the motifs that the collection seems to hold most of. */
function commonMotifs({ index, store, desk }, entries) {
  const common = entries.filter(({ likely }) => likely).sort((a, b) => b.likely - a.likely);
  function chip({ name, korean, likely }) {
    const onclick = () => store.set({ motif: (index.korean && korean) || name });
    return el("button.chip", { onclick }, korean !== name && korean, " ", name, el("small", {}, figure(likely)));
  }
  const byDetail = desk ? " Or drag a box on any painting, to see that detail elsewhere." : "";
  return [
    el("h2", {}, "What shall we look for?"),
    el("p", {}, `The pictures themselves are searched, whatever their records say.${byDetail}`),
    common.length && el("h3", {}, "Most often guessed in this collection"),
    el(".chips", {}, common.slice(0, MOTIFS_OFFERED).map(chip)),
  ];
}

function huntSummary(hunt, glossary) {
  const [counts, meaning] = [el("p.counts", { role: "status" }), el("p.note")];
  hunt.store.watch(["found", "query", "busy"], ({ found, query, busy }) => {
    if (!found) return put(counts, query && busy && "Looking through the pictures…");
    const judged = [found.confirmed && `${found.confirmed} confirmed`, found.rejected && `${found.rejected} rejected`];
    const learnt = judged.some(Boolean) && ` · ranked with your ${judged.filter(Boolean).join(" and ")}`;
    put(counts, found.refusal ?? [el("b", {}, `Likely in ${counted(found.likely, "painting")}`), learnt]);
  });
  hunt.store.watch(["query"], async ({ query }) => {
    put(meaning);
    const entry = query?.word && glossaryEntry(await glossary().catch(() => []), query.word);
    if (!entry || query !== hunt.store.state.query) return;
    const names = [...new Set([entry.korean, entry.hanja, entry.english, entry.name])].filter(Boolean).join(" · ");
    put(meaning, names, entry.meaning && ` — ${entry.meaning}`, entry.meaning && entry.shipped && " (model-written)");
  });
  return el(".summary", {}, counts, meaning);
}

/** The current hit's whole painting, and what she can say of it. */
function hitEasel(viewer, finder, hunt, askForName) {
  const { index, store, desk, cards, messages } = viewer;
  const { state } = hunt.store;
  const table = lightTable(viewer);
  const [name, byline] = [el("h2"), el("p")];
  const look = latestOnly(async ({ current, query, found }) => current && finder.look(current, query, found.motif));
  let shown; // the hit that is on the table, and its own outline there

  hunt.store.watch(["current", "revised"], ({ current }) => {
    put(name, current && titleOf(current));
    put(byline, current && [current.id, bylineOf(cards.get(current.id) ?? {})].filter(Boolean).join(" · "));
    table.node.classList.add("waiting");
    messages.attempt("look", async () => {
      const seen = await look(state);
      shown = { hit: current, box: seen?.selection?.original };
      table.show(seen ?? { work: null });
      table.node.classList.remove("waiting");
    });
  });

  /** What is selected on the table, in the scan's pixels; or nothing, while the table still shows another hit. */
  function selectedPlace() {
    const { selection, work } = table.store.state;
    if (shown?.hit !== state.current || !selection) return null;
    return { ...selection, box: toPixels(selection.box, work.card.frame), isOwn: selection.original === shown.box };
  }

  function judge(verdict) {
    if (!state.current) return;
    if (state.query.word) hunt.judge(verdict, selectedPlace());
    else askForName();
  }

  function findLike() {
    const { id, box } = { ...state.current, ...selectedPlace() };
    if (id) store.set({ motif: "", like: spellLike({ id, box }) });
  }

  function openRecord() {
    if (!cards.has(state.current?.id)) return;
    viewer.open(state.current.id, { object: index.objects[columnOf(index, state.found.motif)] ?? "" });
  }

  const clear = () => (selectedPlace() ?? state.current)?.mark && judge("cleared");
  const verdicts = desk && verdictButtons(judge, findLike, clear, table.store);
  const overlay = toggle(table.store, "overlay", el("button.switch", {}, "Map"));
  table.store.set({ overlay: false });
  const record = el("button.link", { onclick: openRecord }, "Open record");
  const title = el(".title", {}, el("", {}, name, byline), overlay, record);
  const hint = desk && el("p.note", {}, "Drag the box’s edges to adjust it. Click another box, or drag to draw one.");
  const keys = () => [
    ...(verdicts?.keys ?? []),
    [["Enter"], "Open the record", openRecord],
    [["o"], "Show the map", () => overlay.click()],
    ...table.keys(),
  ];
  const ledge = desk && el(".ledge", {}, el(".verdicts", {}, verdicts.nodes), hint);
  return { node: el(".easel", {}, title, table.node, ledge), keys };
}

function motifsRoom(viewer) {
  const { index, store, source, desk, messages } = viewer;
  let entries;
  const glossary = async () => (entries ??= index.searches ? await source.data("motifs.js") : []);
  const finder = desk ? liveFinder(viewer) : storedFinder(viewer, glossary);
  const hunt = createHunt(viewer, finder);
  const [asking, wall, welcome] = [askingBar(viewer, glossary), detailWall(viewer, finder, hunt), el(".welcome")];

  function askForName() {
    messages.fail("search", "Name this detail first, and press Enter. Your decisions are kept under its name.");
    asking.input.focus();
  }
  const easel = hitEasel(viewer, finder, hunt, askForName);
  const results = el(".results", {}, huntSummary(hunt, glossary), wall.node, welcome);
  const node = el(".room.motifs", {}, asking.node, results, easel.node);

  store.watch(["tab", "motif", "like"], (state) => {
    if (state.tab !== "motifs") return; // the search waits, with her place in it, while she is in another room
    const query = queryOf(desk ? state : { ...state, like: "" });
    if (JSON.stringify(query) !== JSON.stringify(hunt.store.state.query)) hunt.start(query);
    else if (desk && query) hunt.rerank();
    messages.attempt("glossary", async () => put(welcome, commonMotifs(viewer, await glossary())));
  });
  hunt.store.watch(["query", "found"], ({ query, found }) => {
    welcome.hidden = Boolean(query) && !found?.refusal;
    node.classList.toggle("idle", !welcome.hidden);
  });
  store.watch(["undone"], ({ undone }) => undone?.motif && messages.attempt("search", () => hunt.revisit(undone.id)));

  const keys = () => [
    [["ArrowLeft", "ArrowRight"], "Previous or next detail", (forward) => hunt.step(forward ? 1 : -1)],
    [["ArrowUp", "ArrowDown"], "A row up or down", (down) => hunt.step((down ? 1 : -1) * wall.columns())],
    [["/"], "Another word", () => asking.input.select()],
    ...easel.keys(),
  ];
  return { title: "Find a motif", node, keys, enter: () => queryOf(store.state) || asking.input.focus() };
}
