// One search for a motif, as she works through it: its `hits`, the `current` one, and her judgements.

const HITS_AT_ONCE = 48;
const NO_HITS = { found: null, hits: [], current: null };

const spellLike = ({ id, box }) => [...box, id].join(",");

function queryOf({ motif, like }) {
  const parts = like.split(",");
  const example = like && { like: { id: parts.slice(4).join(","), box: parts.slice(0, 4).map(Number) } };
  return motif.trim() || like ? { word: motif.trim(), ...example } : null;
}

function createHunt({ desk, messages }, finder) {
  const store = createStore({ query: null, ...NO_HITS, busy: false });
  const { state } = store;
  const search = latestOnly(async (query, count) => query && finder.search(query, count));
  const redraw = () => store.set({ hits: [...state.hits] });

  /** Rank again. The hits that `kept` gives stay where they are, so that she never loses her place. */
  function rank(count, kept) {
    return messages.attempt("search", async () => {
      store.set({ busy: true });
      const found = await search(state.query, count).finally(() => store.set({ busy: false }));
      if (!found) return;
      const fresh = new Map(found.hits.map((hit) => [hit.id, hit]));
      const settled = kept();
      for (const hit of settled.filter(({ id }) => fresh.has(id))) {
        const { score, likely, mark, box } = fresh.get(hit.id);
        const isJudgedElsewhere = mark && !hit.mark && !hit.saving; // in another room, or another window
        Object.assign(hit, { score, likely }, isJudgedElsewhere && { mark, box });
        fresh.delete(hit.id);
      }
      const hits = [...settled, ...fresh.values()];
      store.set({ found, hits, current: state.current ?? hits.find((hit) => !hit.mark) ?? hits[0] ?? null });
    });
  }

  function passed() {
    const last = state.hits.findLastIndex((hit) => hit === state.current || hit.touched);
    return state.hits.slice(0, last + 1);
  }
  const rerank = () => rank(Math.max(HITS_AT_ONCE, state.hits.length), passed);

  function start(query) {
    store.set({ query, ...NO_HITS });
    rank(HITS_AT_ONCE, () => []);
  }

  function extend() {
    const isComplete = !state.found || state.hits.length >= state.found.total;
    if (!isComplete && !state.busy) rank(state.hits.length + HITS_AT_ONCE, () => state.hits);
  }

  function step(by) {
    const position = clamp(state.hits.indexOf(state.current) + by, 0, state.hits.length - 1);
    store.set({ current: state.hits[position] ?? null });
  }

  /** Record a verdict on the current hit, or on another `place` in its work. The next hit need not wait for it. */
  function judge(verdict, place) {
    const { current: hit, query } = state;
    const { box, mark, drawn = false } = place ?? hit;
    const isOwn = !place || place.isOwn;
    const request = { word: query.word, id: hit.id, box, verdict, replaces: mark?.key ?? "", drawn };
    async function save() {
      Object.assign(hit, { saving: "saving", touched: true });
      redraw();
      const answer = await desk.decide("judge", request, `“${titleOf(hit)}”`, save);
      hit.saving = answer ? null : "failed";
      if (answer && (isOwn || (!hit.mark && verdict === "confirmed"))) Object.assign(hit, { mark: answer.mark, box });
      redraw();
      if (answer && query === state.query) rerank();
      if (answer && hit === state.current) store.set({ revised: {} });
    }
    save();
    const later = state.hits.slice(state.hits.indexOf(hit) + 1);
    if (isOwn && verdict !== "cleared") store.set({ current: later.find((each) => !each.mark) ?? hit });
  }

  /** Go back to a work whose judgement has been undone, and show what stands there now. */
  async function revisit(id) {
    const hit = state.hits.find((each) => each.id === id);
    if (hit) {
      const { marks } = await desk.call("look", { id });
      hit.mark = marks.find(({ motif, box }) => motif === state.found?.motif && overlap(box, hit.box) >= SAME_PLACE);
      store.set({ current: hit, revised: {} });
      redraw();
    }
    if (state.query) rerank();
  }
  return { store, start, rerank, extend, step, judge, revisit };
}
