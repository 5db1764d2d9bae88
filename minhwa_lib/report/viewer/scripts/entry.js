// The wall label: what the classifier says, what the catalogue says, and what else looks like this.

const CLASSES_SHOWN = 3;
const LANGUAGES = VIEW.languages;

const section = (kind, title, aside, ...body) =>
  el(`section.${kind}`, {}, el("header", {}, el("h3", {}, title), aside), body);

function prediction(index, { card, probabilities, incomplete }) {
  if (!index.classes.length || incomplete) return null;
  const title = `Predicted ${index.target}`;
  if (!probabilities) {
    const reason = card.label ? "its class has too few works to test" : "it has no label to test against";
    return section("prediction", title, null, el("p.note", {}, `No out-of-fold prediction: ${reason}.`));
  }
  const isTruth = (column) => index.classes[column] === card.label;
  const shown = highestFirst(probabilities).filter((column, rank) => rank < CLASSES_SHOWN || isTruth(column));
  const line = (column) =>
    el(
      isTruth(column) ? ".score.truth" : ".score", {},
      el("span", {}, index.classes[column], isTruth(column) && " ✓"),
      el("span", {}, percent(probabilities[column])),
      bar(probabilities[column]),
    );
  const verdict = isDisputed(card) ? el("span.verdict.wrong", {}, "Differs") : el("span.verdict", {}, "Agrees");
  const note = el("p.note", {}, "By a model that never saw this painting. ✓ is the catalogue’s.");
  return section("prediction", title, verdict, shown.map(line), note);
}

function record({ card, facts = {} }) {
  const rows = [["artist", card.artist], ["source", card.source], ...Object.entries(facts), ["id", card.id]];
  const row = ([name, text]) => text && [el("dt", {}, heading(name)), el("dd", {}, text)];
  return section("record", "Record", null, el("dl", {}, rows.map(row)));
}

function catalogueEntry(store, { captions = {}, attention }) {
  const languages = Object.keys(captions);
  if (!languages.length) return null;
  const choose = (language) => () => store.set({ language });
  const buttons = languages.map((lang) => el("button.link", { value: lang, onclick: choose(lang) }, LANGUAGES[lang]));
  const fields = el(".fields");
  const field = ([name, text]) => {
    const share = name in (attention ?? {}) && el("span.attention", {}, bar(attention[name]), percent(attention[name]));
    return [el("h4", {}, el("span", { lang: "en" }, heading(name)), share), el("p", {}, text)];
  };
  const note = attention && el("p.note", {}, "Bars: cross-attention on each field.");
  return {
    node: section("captions", "Entry", languages.length > 1 && el("span", {}, buttons), note, fields),
    speak(wanted) {
      fields.lang = languages.includes(wanted) ? wanted : languages[0];
      for (const button of buttons) button.setAttribute("aria-pressed", button.value === fields.lang);
      put(fields, Object.entries(captions[fields.lang]).map(field));
    },
  };
}

function similarWorks({ index, source, open }, { similar }) {
  const button = ([number, cosine]) => {
    const card = index.cards[number];
    const title = `${titleOf(card)}, cosine similarity ${cosine.toFixed(2)}`;
    return el("button.mount", { title, onclick: () => open(card.id) }, thumbnail(source, card));
  };
  return similar?.length && section("similar", "Similar paintings", null, el("", {}, similar.map(button)));
}

function footnote({ origin, withheld }) {
  const hidden = withheld && `${figure(withheld)} withheld, as they may not be redistributed`;
  return [origin, hidden].filter(Boolean).map((sentence) => `${sentence}.`).join(" ");
}

function entryPanel(viewer) {
  const { index, store } = viewer;
  const node = el("aside.entry", { tabindex: 0, "aria-label": "About this painting" });
  const note = el("p.note", {}, footnote(index));
  let entry;
  store.watch(["work"], ({ work }) => {
    entry = work && catalogueEntry(store, work);
    put(node, work && [prediction(index, work), similarWorks(viewer, work), entry?.node, record(work)], note);
  });
  store.watch(["work", "language"], ({ language }) => entry?.speak(language));
  return node;
}
