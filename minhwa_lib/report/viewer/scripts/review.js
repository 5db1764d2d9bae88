// The third room: queues of questions about the catalogue, one at a time, with her place kept.

const PICTURES_AT_ONCE = 4;

function queueList({ store }) {
  const node = el("nav.queues", { "aria-label": "Queues" });
  store.watch(["about", "queue"], ({ about, queue }) => {
    const button = ({ name, title, total, done }) =>
      el(
        "button", { "aria-pressed": String(name === queue), onclick: () => store.set({ queue: name }) },
        el("b", {}, title),
        el("small", {}, total ? `${figure(done)} of ${figure(total)} decided` : "Nothing to decide"),
        total && bar(done / total),
      );
    put(node, about?.queues.map(button));
  });
  return node;
}

/** The pictures that a question is about, each on a table of its own. */
function exhibits(viewer) {
  const { desk, cards, open } = viewer;
  const stands = indices(PICTURES_AT_ONCE).map(() => {
    const [table, caption] = [lightTable(viewer), el("figcaption")];
    return { table, caption, node: el("figure", { hidden: true }, table.node, caption) };
  });

  async function load(item) {
    const scan = async (work) => scanOf(desk, { ...(await desk.call("look", { id: work.id })), name: work.name });
    return Promise.all((item?.works ?? []).slice(0, PICTURES_AT_ONCE).map(scan));
  }

  function show(item, scans) {
    stands.forEach(({ table, caption, node }, position) => {
      const work = scans[position];
      node.hidden = !work;
      if (!work) return table.show({ work: null });
      const { id, box, caption: text } = item.works[position];
      const editable = position === 0 && item.other?.kind === "box";
      const standing = (editable && Array.isArray(item.decision?.value) && item.decision.value) || box;
      const outline = standing && { box: toShares(standing, work.card.frame), kind: "found", label: "" };
      const outlines = outline ? [outline] : [];
      table.show({ work, editable, outlines, selection: editable ? selected(outline) : null });
      const name = titleOf(work.card);
      const title = cards.has(id) ? el("button.link", { onclick: () => open(id) }, name) : name;
      const byline = [id, text || bylineOf(cards.get(id) ?? {})].filter(Boolean).join(" · ");
      put(caption, el("b", {}, title), el("span", {}, byline));
    });
  }
  return { node: el(".exhibits", {}, stands.map(({ node }) => node)), load, show, first: stands[0].table };
}

function decisionNote({ decision, accept, reject }) {
  if (!decision) return "";
  const other = Array.isArray(decision.value) ? "Your own box" : decision.value;
  const answer = { accept, reject, other }[decision.choice];
  return `✓ ${answer} · ${decision.who}, ${new Date(decision.when).toLocaleString()}`;
}

function reviewRoom(viewer) {
  const { store, desk, messages, root } = viewer;
  const pictures = exhibits(viewer);
  const positions = new Map(); // of the items that she has decided, to return to one that she undoes
  const [position, question, detail] = [el("span.position"), el("h2"), el("p")];
  const [answers, decided] = [el(".verdicts"), el("p.decided")];
  let page, isBusy;

  const prepare = latestOnly(async (asked) => {
    const next = await asked;
    return [next, await pictures.load(next.items[0])];
  });

  async function show(asked) {
    isBusy = true; // until the question on the screen is the one that a key would answer
    const [next, scans] = await prepare(asked);
    [page, isBusy] = [next, false];
    const [item] = page.items;
    pictures.show(item, scans);
    put(position, item && `${figure(item.position + 1)} of ${figure(page.total)}`);
    put(question, item ? item.question : "Nothing to decide here");
    put(detail, item?.detail);
    const ending = page.done === page.total && el("b", {}, " This queue is finished.");
    put(decided, item && [decisionNote(item), ending]);
    put(answers, item && answerControls(item));
    answers.parentNode.hidden = !item;
  }

  const go = (name, at) => messages.attempt("queue", () => show(desk.call("queue", { name, at })));

  function step(by) {
    const at = page?.at + by;
    if (at >= 0 && at < page.total) go(page.name, at);
  }

  /** Save an answer, and go on if she is still at that question. */
  async function save(asked, choice, value) {
    const { name, items: [item] } = asked;
    const retry = () => save(asked, choice, value);
    const next = await desk.decide("decide", { name, key: item.key, choice, value }, `“${item.question}”`, retry);
    if (page !== asked) return;
    isBusy = false;
    if (next) messages.attempt("queue", () => show(next));
  }

  function decide(choice, value) {
    const [item] = page?.items ?? [];
    if (!item || isBusy) return;
    isBusy = true;
    root.focus({ preventScroll: true });
    positions.set(item.key, item.position);
    save(page, choice, value);
  }

  function accept() {
    const { selection, work } = pictures.first.store.state;
    const isHerOwn = selection?.adjusted || selection?.drawn || Array.isArray(page?.items[0]?.decision?.value);
    if (selection && isHerOwn) decide("other", toPixels(selection.box, work.card.frame));
    else decide("accept");
  }

  function answerControls({ accept: yes, reject: no, other }) {
    const buttons = [keyedButton(".yes", yes, "Y", accept), keyedButton("", no, "N", () => decide("reject"))];
    if (other?.kind === "box") return [buttons, el("span.note", {}, "Drag the box’s edges to correct it first.")];
    if (other?.kind !== "class") return buttons;
    const answer = (value) => value && decide("other", value);
    const form = wordForm(".other", "Something else", answer, el("button.action", {}, "Save"));
    form.suggest(other.options);
    return [buttons, form.node];
  }

  store.watch(["tab", "queue", "about"], ({ tab, queue, about }) => {
    const next = about?.queues.find(({ total, done }) => done < total) ?? about?.queues[0];
    if (tab === "review" && !queue && next) store.set({ queue: next.name });
  });
  store.watch(["tab", "queue"], ({ tab, queue }) => tab === "review" && queue && go(queue));
  store.watch(["undone"], ({ undone, tab, queue }) => {
    if (tab === "review" && undone?.queue === queue) go(queue, positions.get(undone.key));
  });

  const previous = iconButton("previous", "Previous question", () => step(-1));
  const next = iconButton("next", "Next question", () => step(1));
  const title = el(".title", {}, el("", { "aria-live": "polite" }, question, detail), previous, position, next);
  const easel = el(".easel", {}, title, pictures.node, el(".ledge", { hidden: true }, answers, decided));
  const keys = () => [
    [["y", "n"], "The first or the second answer", once((no) => (no ? decide("reject") : accept()))],
    [["ArrowLeft", "ArrowRight"], "Previous or next question", (forward) => step(forward ? 1 : -1)],
    [["/"], "Type another answer", () => answers.querySelector("input")?.focus()],
    ...pictures.first.keys(),
  ];
  return { title: "Review", node: el(".room.review", {}, queueList(viewer), easel), keys };
}
