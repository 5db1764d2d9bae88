// Searching the catalogue by whole words. words.py holds the same rules.

const UNSPACED = new RegExp(`[${VIEW.unspaced}]`); // scripts in which a compound has no spaces
const WORD = new RegExp(`\\p{Nd}+|${UNSPACED.source}+|(?:(?!${UNSPACED.source})[\\p{L}\\p{Nl}\\p{No}])+`, "gu");

/** The runs of letters or of digits, without case or accents. */
function wordsOf(text) {
  const plain = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  return plain.normalize("NFC").toLowerCase().match(WORD) ?? [];
}

/** What a record may hold to match a term. */
function formsOf(term) {
  if (/^[가-힣]$/.test(term)) return ["", ...VIEW.particles].map((particle) => ` ${term}${particle} `);
  if (UNSPACED.test(term)) return [term];
  const numbers = /^[a-z]{3,}$/.test(term) ? [`${term}s`, `${term}es`, term.replace(/s$/, "")] : [];
  return [term, ...numbers].map((form) => ` ${form} `);
}

/** For each record, how well it answers a query, from 0 for the best; or null if it lacks a word. */
function ranksOf(records, query) {
  const terms = wordsOf(query);
  if (!terms.length) return records.map(() => 0);
  const [phrase, wanted] = [` ${terms.join(" ")} `, terms.map(formsOf)];
  const holdsAll = (text) => wanted.every((forms) => forms.some((form) => text.includes(form)));
  const ranks = records.map((record) => {
    const [headings, text] = [record.slice(0, -1), record.at(-1)];
    if (!holdsAll(text)) return null;
    const tests = [
      headings.includes(phrase),
      headings.some((each) => each.includes(phrase)),
      holdsAll(headings.join("")),
      terms.every((term) => text.includes(` ${term} `)),
      true,
    ];
    return tests.indexOf(true);
  });
  // A lone letter, as in "Hand C", belongs to its name, if any record has that name.
  const isName = terms.some((term) => /^[a-z]$/.test(term)) && ranks.includes(0);
  return isName ? ranks.map((rank) => (rank > 1 ? null : rank)) : ranks;
}

/** The query with its last word finished, in the first few ways that the records offer. */
function completions(records, query, most) {
  const terms = wordsOf(query);
  const start = terms.pop();
  const found = new Set();
  for (const record of start ? records : []) {
    const text = record.at(-1);
    const at = text.indexOf(` ${start}`) + 1;
    if (at) found.add(text.slice(at, text.indexOf(" ", at)));
    if (found.size > most) break;
  }
  found.delete(start);
  return [...found].slice(0, most).map((word) => [...terms, word].join(" "));
}
