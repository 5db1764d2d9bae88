// The first room: the gallery, one painting with its evidence, and its record.

/** Keep the open `work` in step with the chosen id. */
function followId({ index, store, source, cards, messages }) {
  const load = latestOnly((card) => source.data(`works/${card.number}.js`));
  const show = (card, details) => store.set({ work: openWork(source, card, details), probe: null, selection: null });

  async function openCard(card) {
    picture(pictureOf(source, card).preview()); // so that it is on its way while the details load
    try {
      show(card, await load(card));
    } catch (error) {
      show(card, { incomplete: true }); // so that no other painting stands under this one's id
      throw new Error(`The details of “${titleOf(card)}” are missing. ${error.message}`);
    }
  }

  store.watch(["id", "search", "words"], (state) => {
    const awaitingWords = state.search && !state.words;
    if (!state.id && !awaitingWords) store.set({ id: opening(index, state).id });
  });
  store.watch(["id"], ({ id }) => {
    messages.settle("work");
    if (cards.has(id)) return messages.attempt("work", () => openCard(cards.get(id)));
    store.set({ work: null });
    const withheld = index.withheld ? " It may be one of those withheld." : "";
    if (id) messages.fail("work", `There is no painting “${id}” here.${withheld} Choose one from the gallery.`);
  });
}

/** Keep the maps and the outlines in step with the work and what is chosen of it. */
function followEvidence({ index, store }) {
  const shownIn = ({ work, object }) => (work ? objectsShown(work, index.objects.indexOf(object)) : []);
  store.watch(["work", "object"], (state) => {
    // A guess that she has not asked about is outlined, but does not veil the painting.
    const mapped = shownIn(state).filter(({ named }) => named || state.object);
    store.set({ map: evidenceMap(mapped, state.work?.grid) });
  });
  store.watch(["work", "saliency"], ({ work, saliency }) => {
    store.set({ gradient: saliency && work?.surrogate ? saliencyMap(work.surrogate, index.grid) : null });
  });

  function placesOf({ column, places }) {
    const outlines = places.map((each) => placeOutline(each, objectName(index, column), objectWord(index, column)));
    // Among several objects, one label each is enough.
    return outlines.map((outline, rank) => (rank && !store.state.object ? { ...outline, label: "" } : outline));
  }

  function cropOutline({ box, names }) {
    const { object } = store.state;
    return { box, kind: object && !names.includes(object) ? "other" : "crop", label: names.join(", ") };
  }

  store.watch(["work", "object", "overlay", "boxes", "marks"], (state) => {
    const found = state.overlay ? withoutRepeats(shownIn(state).flatMap(placesOf)) : [];
    const crops = state.boxes ? (state.work?.boxes ?? []).map(cropOutline) : [];
    store.set({ outlines: [...withMarks(found, state.marks), ...crops] });
  });
}

function titleBar({ store }, step) {
  const [name, byline, link, position] = [el("h2"), el("p"), el("span"), el("span.position")];
  store.watch(["work"], ({ work }) => {
    put(name, work && titleOf(work.card));
    put(byline, work && bylineOf(work.card));
    const outward = { href: work?.link, title: "The museum’s record", target: "_blank", rel: "noopener noreferrer" };
    put(link, /^https?:\/\//i.test(work?.link) && el("a", outward, "Record ↗"));
  });
  store.watch(["id", "matches"], ({ id, matches }) => {
    const place = matches.findIndex((card) => card.id === id) + 1;
    put(position, place && `${figure(place)} of ${figure(matches.length)}`);
  });
  const previous = iconButton("previous", "Previous painting", () => step(-1));
  const next = iconButton("next", "Next painting", () => step(1));
  return el(".title", {}, el("", { "aria-live": "polite" }, name, byline), link, previous, position, next);
}

function paintingKeys({ index, store }, step, search) {
  const { state } = store;
  const flip = (key) => store.set({ [key]: !state[key] });
  function nextObject(forward) {
    const names = ["", ...(state.work?.objects ?? []).map(({ column }) => index.objects[column])];
    chooseObject(store, names.at((names.indexOf(state.object) + (forward ? 1 : -1)) % names.length));
  }
  const halfRow = Math.ceil(index.grid[1] / 2);
  const remove = (more) => clamp(state.deleted + (more ? halfRow : -halfRow), 0, patchCount(index));
  return [
    [["ArrowLeft", "ArrowRight"], "Previous or next painting", (forward) => step(forward ? 1 : -1)],
    [["/"], "Search the catalogue", () => search.focus()],
    [["[", "]"], "Previous or next object", nextObject],
    [["o", "b", "s"], "Overlay, boxes, saliency", (which) => flip(["overlay", "boxes", "saliency"][which])],
    [[",", "."], "Delete fewer or more patches", (more) => store.set({ deleted: remove(more) })],
    [["l"], "Language", () => store.set({ language: state.language === "ko" ? "en" : "ko" })],
    [["g"], "All thumbnails", () => flip("wall")],
    [["Escape"], "", () => store.set({ probe: null, wall: false, selection: null, drawing: false })],
  ];
}

function paintingsRoom(viewer) {
  const { store } = viewer;
  function step(by) {
    const { matches, id } = store.state;
    const position = matches.findIndex((card) => card.id === id);
    const card = matches[position < 0 ? 0 : clamp(position + by, 0, matches.length - 1)];
    if (card && card.id !== id) store.set(opened(store.state, card.id));
  }

  followId(viewer);
  followEvidence(viewer);
  const [filters, painting] = [filterBar(viewer), stage(viewer)];
  const marking = viewer.desk && markingBar(viewer);
  const controls = [objectPicker(viewer), overlayControls(viewer), deletionPanel(viewer)];
  const hint = marking && "Drag a box (with Shift, once zoomed) to find that detail elsewhere, or to name it.";
  const ledge = el(".ledge", {}, controls, el("p.note", {}, hint));
  if (marking) painting.node.append(marking.node);
  const node = el(
    ".room.paintings", {},
    filters.node,
    filters.tally,
    el(".shelf", {}, gallery(viewer, step)),
    el(".easel", {}, titleBar(viewer, step), painting.node, ledge),
    entryPanel(viewer),
  );
  store.watch(["wall"], ({ wall }) => node.classList.toggle("walled", wall));
  const keys = () => [...paintingKeys(viewer, step, filters.search), ...painting.keys(), ...(marking?.keys ?? [])];
  return { title: "Paintings", node, keys };
}
