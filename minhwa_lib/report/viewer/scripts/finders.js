// Where a wall's hits come from: the book's stored results, or the desk's live search. Both kinds of finder have
//   search(query, count)  the best hits, with the `motif` as it is filed, their `total`, and how many are `likely`;
//   closeUp(hit)          a picture of a hit's detail;
//   look(hit, query)      what a light table shows of a hit.

const CLOSE_UP = { pixels: 320, margin: 1.2 };
const SAME_PLACE = 0.5; // the overlap from which two boxes are one occurrence

const plainName = (text) => wordsOf(text).join(" ");

/** The glossary's entry for a word. A main name beats a synonym, and both beat a plural. */
function glossaryEntry(glossary, word) {
  for (const wanted of [plainName(word), plainName(word).replace(/s$/, ""), plainName(word).replace(/es$/, "")]) {
    const isWanted = (name) => name && plainName(name) === wanted;
    const entry =
      glossary.find(({ name, korean, hanja, english }) => [name, korean, hanja, english].some(isWanted)) ??
      glossary.find(({ synonyms }) => synonyms?.some(isWanted));
    if (entry) return entry;
  }
  return null;
}

function placeOutline({ box, score }, name, word) {
  return { box, word, kind: score >= LIKELY ? "found" : "unlikely", label: `${name} ${percent(score)}`.trim() };
}

function markOutline(mark, frame) {
  const label = `${mark.verdict === "confirmed" ? "✓" : "✕"} ${mark.motif}`;
  return { box: toShares(mark.box, frame), word: mark.motif, kind: mark.verdict, label, mark };
}

/** The places that she has not judged, and her marks. */
function withMarks(places, marks) {
  const isJudged = (each) => marks.some(({ box, word }) => word === each.word && overlap(box, each.box) >= SAME_PLACE);
  return [...places.filter((each) => !isJudged(each)), ...marks];
}

/** A square of a picture about a box, with the box outlined. `partOf` gives the picture that fills that square. */
function closeUpOf(card, box, partOf) {
  const side = CLOSE_UP.margin * Math.max(box[2] * card.ratio, box[3]);
  const square = around(centreOf(box), side / card.ratio, side);
  for (const axis of [0, 1]) {
    const spare = 1 - square[axis + 2];
    square[axis] = spare < 0 ? spare / 2 : clamp(square[axis], 0, spare);
  }
  return [partOf(square), place(el(".box"), toShares(box, square))];
}

function storedFinder({ index, source, cards }, glossary) {
  async function search({ word }, count) {
    const entry = glossaryEntry(await glossary(), word);
    if (!entry) {
      const stored = `The book holds ${counted(index.searches, "motif")}, and “${word}” is not one of them.`;
      return { hits: [], total: 0, likely: 0, refusal: `${stored} The command “minhwa desk” searches for any word.` };
    }
    const column = index.objects.indexOf(entry.name);
    const stored = await source.data(`motifs/${column}.js`);
    const hits = stored.slice(0, count).map(([number, score, box]) => {
      const card = index.cards[number];
      return { id: card.id, name: card.name, score, likely: score >= LIKELY, box, column };
    });
    return { motif: entry.name, hits, total: stored.length, likely: entry.likely };
  }

  function closeUp({ id, box }) {
    const card = cards.get(id);
    return closeUpOf(card, box, (square) => {
      const layer = pictureLayer(pictureOf(source, card), () => {}, { loading: "lazy" });
      layer.show({ visible: cutTo(square, WHOLE_BOX), width: CLOSE_UP.pixels / 2 / square[2] });
      return place(layer.node, toShares(WHOLE_BOX, square));
    });
  }

  async function look(hit) {
    const card = cards.get(hit.id);
    const work = openWork(source, card, await source.data(`works/${card.number}.js`));
    const shown = objectsShown(work, hit.column);
    const outlines = (shown[0]?.places ?? [hit]).map((each) => placeOutline(each, ""));
    return { work, map: evidenceMap(shown, work.grid), outlines };
  }
  return { search, closeUp, look };
}

function liveFinder({ desk, source, cards }) {
  function closeUp({ id, box }) {
    const card = cards.get(id);
    function detail(part) {
      return picture(desk.image("detail", { id, box: part, size: CLOSE_UP.pixels }), { loading: "lazy" });
    }
    if (!card?.frame) return detail(box);
    return closeUpOf(card, toShares(box, card.frame), (square) => {
      const part = cutTo(square, WHOLE_BOX);
      return place(detail(toPixels(part, card.frame)), toShares(part, square));
    });
  }

  async function look(hit, query, motif) {
    const seen = await desk.call("look", { id: hit.id, ...query });
    const card = cards.get(hit.id); // which a withheld work lacks
    const work = card ? pictureOf(source, { ...card, frame: seen.frame }) : scanOf(desk, { ...seen, name: hit.name });
    const logits = Float32Array.from(seen.map, logitOf);
    const map = card && evidenceMap([{ map: logits, score: largest(seen.map) }], seen.grid);
    const label = query.word ? `${motif}?` : "Like your detail?";
    const outline = ({ box }) => ({ box: toShares(box, work.card.frame), word: motif, kind: "found", label });
    // The hit keeps the box that its tile shows, though later judgements may have moved the map.
    const others = seen.occurrences.filter(({ box, likely }) => likely && overlap(box, hit.box) < SAME_PLACE / 2);
    const marks = seen.marks.filter((mark) => mark.motif === motif).map((mark) => markOutline(mark, work.card.frame));
    const outlines = withMarks([...(hit.mark ? [] : [hit]), ...others].map(outline), marks);
    const own = marks.find(({ mark }) => mark.key === hit.mark?.key) ?? outlines[0];
    return { work, map, outlines, selection: selected(own), editable: true };
  }
  return { search: (query, count) => desk.call("search", { ...query, count }), closeUp, look };
}
