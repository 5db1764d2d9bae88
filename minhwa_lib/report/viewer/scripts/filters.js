// Choosing paintings: the search box, the menus, and the matches that they leave. views.py keeps the same rules.

const outcomeOf = (card) => (card.predicted ? (isDisputed(card) ? "wrong" : "right") : "");

function matching(index, state) {
  const terms = state.search.normalize("NFKC").toLowerCase().split(/\s+/).filter(Boolean);
  const object = index.objects.indexOf(state.has);
  const found = index.cards.filter(
    (card) =>
      ["label", "source", "era"].every((key) => !state[key] || card[key] === state[key]) &&
      (!state.outcome || outcomeOf(card) === state.outcome) &&
      (!state.has || object in (card.objects ?? {})) &&
      (!state.words || terms.every((term) => state.words[card.number].includes(term))),
  );
  return state.has ? found.sort((a, b) => b.objects[object] - a.objects[object]) : found;
}

/** The run's opening painting, unless the filters leave only others. */
function opening(index, state) {
  const [usual, matches] = [index.cards[index.start], matching(index, state)];
  return matches.length && !matches.includes(usual) ? matches[0] : usual;
}

function filterBar({ index, store, source, fail }) {
  /** Narrow the gallery, and open its first painting if the open one has gone. */
  function narrow(changes) {
    store.set(changes);
    const { matches, id } = store.state;
    if (matches.length && !matches.some((card) => card.id === id)) store.set({ id: matches[0].id });
  }

  function menu(key, title, valuesOf, order = []) {
    const counts = new Map(order.map((value) => [value, 0]));
    for (const value of index.cards.flatMap(valuesOf).filter(Boolean).sort(new Intl.Collator().compare)) {
      counts.set(value, (counts.get(value) ?? 0) + 1);
    }
    const options = [...counts].filter(([, count]) => count);
    if (!options.length) return null;
    const onchange = () => narrow({ [key]: select.value, ...(key === "has" && { object: select.value }) });
    const select = el(
      "select",
      { "aria-label": heading(title), onchange },
      el("option", { value: "" }, heading(title)),
      options.map(([value, count]) => el("option", { value }, `${value} (${count.toLocaleString("en")})`)),
    );
    store.watch([key], (state) => {
      select.value = state[key];
      select.classList.toggle("chosen", Boolean(state[key]));
    });
    return select;
  }

  // Every caption's words make the largest file, so it waits until someone means to search.
  let asked;
  const loadWords = (apply) => (asked ??= source.data("search.js").then((words) => apply({ words }), fail));
  const search = el("input.search", {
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

  const count = el("span", { role: "status" });
  const clear = el("button.link", { onclick: () => narrow(NO_FILTERS) }, "Clear");
  store.watch([...Object.keys(NO_FILTERS), "words"], (state) => {
    const matches = matching(index, state);
    const [shown, all] = [matches, index.cards].map((cards) => cards.length.toLocaleString("en"));
    clear.hidden = Object.keys(NO_FILTERS).every((key) => !state[key]);
    count.textContent = clear.hidden ? `${all} painting${all === "1" ? "" : "s"}` : `${shown} of ${all}`;
    store.set({ matches });
  });

  const menus = [
    menu("label", index.target, (card) => card.label),
    menu("source", "source", (card) => card.source),
    menu("era", index.era, (card) => card.era, index.eras),
    menu("has", "object", (card) => Object.keys(card.objects ?? {}).map((column) => index.objects[column])),
    menu("outcome", "prediction", outcomeOf),
  ];
  return { filters: el(".filters", { role: "search" }, search, menus), tally: el(".tally", {}, count, clear) };
}
