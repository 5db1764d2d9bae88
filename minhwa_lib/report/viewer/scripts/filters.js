// Choosing paintings: the search box, the menus, and the matches that they leave. views.py keeps the same rules.

const COMPLETIONS = 4;

const outcomeOf = (card) => (card.predicted ? (isDisputed(card) ? "wrong" : "right") : "");

/** Whether only the model says that a card has an object. Older runs do not tell. */
const isGuess = (card, column) => column >= 0 && Boolean(card.named) && !card.named.includes(column);

function matching(index, state) {
  const ranks = state.search && state.words ? ranksOf(state.words, state.search) : index.cards.map(() => 0);
  const column = index.objects.indexOf(state.has);
  const found = index.cards.filter(
    (card) =>
      ranks[card.number] !== null &&
      ["label", "source", "era"].every((key) => !state[key] || card[key] === state[key]) &&
      (!state.outcome || outcomeOf(card) === state.outcome) &&
      (!state.has || column in (card.objects ?? {})),
  );
  const byObject = (a, b) => isGuess(a, column) - isGuess(b, column) || b.objects[column] - a.objects[column];
  return found.sort((a, b) => ranks[a.number] - ranks[b.number] || (state.has ? byObject(a, b) : 0));
}

/** The best answer to a search; or the run's opening painting, unless the filters leave only others. */
function opening(index, state) {
  const [usual, matches] = [index.cards[index.start], matching(index, state)];
  return matches.length && (state.search || !matches.includes(usual)) ? matches[0] : usual;
}

function valueOptions(values, order = []) {
  const counts = new Map(order.map((value) => [value, 0]));
  for (const value of values.filter(Boolean).sort(new Intl.Collator().compare)) {
    counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const used = [...counts].filter(([, count]) => count);
  return used.map(([value, count]) => el("option", { value }, `${value} (${figure(count)})`));
}

function objectOptions(index) {
  const uncounted = (value, column) => ({ value, name: objectName(index, column), named: 0, guesses: 0 });
  const counts = index.objects.map(uncounted);
  for (const card of index.cards) {
    for (const column of Object.keys(card.objects ?? {}).map(Number)) {
      counts[column][isGuess(card, column) ? "guesses" : "named"] += 1;
    }
  }
  counts.sort((a, b) => a.name.localeCompare(b.name));
  function option({ value, name, named, guesses }) {
    const parts = [named && figure(named), guesses && counted(guesses, "guess", "guesses")];
    return el("option", { value }, `${name} (${parts.filter(Boolean).join(" + ")})`);
  }
  const group = (label, members) => members.length && el("optgroup", { label }, members.map(option));
  const catalogued = counts.filter(({ named }) => named);
  const guessed = counts.filter(({ named, guesses }) => !named && guesses);
  if (!index.cards.some((card) => card.named)) return catalogued.map(option);
  return [group("In the catalogue", catalogued), group("Guesses only", guessed)].filter(Boolean);
}

/** How many pass, with the way out of a search that finds little. */
function tallyOf({ index, store, canFind }, narrow) {
  const count = el("span", { role: "status" });
  const clear = el("button.link", { onclick: () => narrow(NO_FILTERS) }, "Clear");
  const advice = el(".advice");
  store.watch(["matches"], (state) => {
    const { matches, search, words, has } = state;
    const guesses = matches.filter((card) => isGuess(card, index.objects.indexOf(has))).length;
    const ofAll = `${figure(matches.length)} of ${figure(index.cards.length)}`;
    clear.hidden = Object.keys(NO_FILTERS).every((key) => !state[key]);
    count.textContent = clear.hidden ? counted(index.cards.length, "painting") : ofAll;
    if (guesses) count.append(`, ${figure(guesses)} guessed`);
    const link = (text, onclick) => el("button.link", { onclick }, text);
    const lookInPictures = () => store.set({ tab: "motifs", motif: search });
    const finished = !matches.length && words ? completions(words, search, COMPLETIONS) : [];
    put(
      advice,
      !matches.length && el("span", {}, "No painting matches."),
      finished.map((query) => link(`${query}?`, () => narrow({ search: query }))),
      canFind && search.trim() && link("Look for it in the pictures", lookInPictures),
    );
  });
  return el(".tally", {}, count, clear, advice);
}

function filterBar(viewer) {
  const { index, store, source, messages } = viewer;

  /** Narrow the gallery. Its first painting opens if it answers a search, or if the open one has gone. */
  function narrow(changes) {
    store.set(changes);
    const { matches, id, search, words } = store.state;
    if (search && !words) return;
    const stays = !search && matches.some((card) => card.id === id);
    if (matches.length && !stays && matches[0].id !== id) store.set(opened(store.state, matches[0].id));
  }

  function menu(key, title, options) {
    if (!options.length) return null;
    const onchange = () => narrow({ [key]: select.value, ...(key === "has" && { object: select.value }) });
    const blank = el("option", { value: "" }, heading(title));
    const select = el("select", { "aria-label": heading(title), onchange }, blank, options);
    store.watch([key], (state) => {
      select.value = state[key];
      select.classList.toggle("chosen", Boolean(state[key]));
      if (select.selectedIndex >= 0) return messages.settle(key);
      messages.fail(key, `No painting has the ${title} “${state[key]}”.`);
    });
    return select;
  }

  // Every caption's words make the largest file, so it waits until someone means to search.
  let asked;
  function loadWords(apply) {
    asked ??= messages.attempt("words", async () => apply({ words: await source.data("search.js") }));
  }
  const search = el("input.text.search", {
    type: "search",
    placeholder: "Search the catalogue",
    "aria-label": "Search the catalogue",
    onfocus: () => loadWords((loaded) => (store.state.search ? narrow : store.set)(loaded)),
    oninput: () => narrow({ search: search.value }),
  });
  store.watch(["search"], (state) => {
    if (search.value !== state.search) search.value = state.search;
    if (state.search) loadWords(store.set);
  });
  store.watch([...Object.keys(NO_FILTERS), "words"], (state) => store.set({ matches: matching(index, state) }));

  const valuesOf = (key) => index.cards.map((card) => card[key]);
  const menus = [
    menu("label", index.target, valueOptions(valuesOf("label"))),
    menu("source", "source", valueOptions(valuesOf("source"))),
    menu("era", index.era, valueOptions(valuesOf("era"), index.eras)),
    menu("has", "object", objectOptions(index)),
    menu("outcome", "prediction", valueOptions(index.cards.map(outcomeOf))),
  ];
  const browse = iconButton("wall", "Browse all thumbnails", undefined, el("span", {}, "Browse"));
  toggle(store, "wall", browse);
  return { node: el(".filters", { role: "search" }, search, menus, browse), tally: tallyOf(viewer, narrow), search };
}
