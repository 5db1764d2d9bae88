// The arithmetic: maps from logits, and the surrogate's probability as patches go.

const LIKELY = 0.5;
const GUESSES_AT_ONCE = 3;
const RANDOM_ORDERS = 20;
const sigmoid = (logit) => 1 / (1 + Math.exp(-logit));
const logitOf = (share) => clamp(Math.log(share / (1 - share)), -8, 8); // a share may have been rounded to 0 or 1
const indices = (length) => Array.from({ length }, (_, position) => position);
const highestFirst = (scores) => indices(scores.length).sort((a, b) => scores[b] - scores[a]);
const patchCount = ({ grid: [rows, columns] }) => rows * columns;

/** The number that each 16 bits stand for. A handscroll's maps hold a million of them. */
const HALVES = new Float32Array(2 ** 16).map((_, bits) => {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  return (bits >> 15 ? -1 : 1) * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
});

function unpack({ float16 }) {
  const bytes = atob(float16);
  const bitsAt = (position) => bytes.charCodeAt(2 * position) | (bytes.charCodeAt(2 * position + 1) << 8);
  return new Float32Array(bytes.length / 2).map((_, position) => HALVES[bitsAt(position)]);
}

/** A card with its details. Its objects are in the order shown: the catalogue's, then the guesses, likeliest first. */
function openWork(source, card, details) {
  const objects = (details.objects ?? []).map((object) => ({ ...object, map: unpack(object.map) }));
  objects.sort((a, b) => b.named - a.named || b.score - a.score);
  const work = { ...details, ...pictureOf(source, card), objects };
  if (details.surrogate) {
    const { truth, added, empty, saliency } = details.surrogate;
    work.surrogate = { truth, added: unpack(added), empty: unpack(empty), saliency: unpack(saliency) };
  }
  return work;
}

/** The object in a column; or for -1 those that the catalogue names, or failing them the likeliest guesses. */
function objectsShown({ objects }, column) {
  if (column >= 0) return objects.filter((object) => object.column === column);
  const named = objects.filter((object) => object.named);
  return named.length ? named : objects.filter((object) => object.score >= LIKELY).slice(0, GUESSES_AT_ONCE);
}

const largest = (values) => values.reduce((most, value) => Math.max(most, value), -Infinity);

/** Logits as a share of the way from their median to their peak. Probabilities would saturate, and light everything. */
function contrast(logits) {
  const background = Float32Array.from(logits).sort()[logits.length >> 1];
  const rise = Math.max(largest(logits) - background, 1);
  return logits.map((logit) => (logit - background) / rise);
}

/** A map has `heat` on its `grid`, which peaks at 1, and a `strength` from 0 to 1. */
function evidenceMap(objects, grid) {
  if (!objects.length) return null;
  const heats = objects.map((object) => contrast(object.map));
  const heat = heats.reduce((all, one) => all.map((value, cell) => Math.max(value, one[cell])));
  return { grid, heat, strength: largest(objects.map((object) => object.score)) };
}

function saliencyMap({ saliency }, grid) {
  const peak = Math.max(largest(saliency), 1e-12);
  return { grid, heat: saliency.map((value) => Math.max(0, value) / peak), strength: 1 };
}

/** The encoder's patches, hottest first. A patch is as hot as the hottest cell of the map that lies in it. */
function patchOrder({ heat, grid }, [rows, columns]) {
  function cellsIn(patch, patches, cells) {
    const first = Math.min(cells - 1, Math.round((patch * cells) / patches));
    const end = Math.max(first + 1, Math.round(((patch + 1) * cells) / patches));
    return indices(end - first).map((step) => first + step);
  }
  function hottest(patch) {
    const across = cellsIn(patch % columns, columns, grid[1]);
    const down = cellsIn(Math.floor(patch / columns), rows, grid[0]);
    return largest(down.flatMap((row) => across.map((column) => heat[row * grid[1] + column])));
  }
  return highestFirst(indices(rows * columns).map(hottest));
}

/** The true class's probability with none, one, two… of the patches deleted. */
function deletionCurve({ truth, added, empty }, order) {
  const logits = Float64Array.from(empty);
  const probability = () => 1 / logits.reduce((total, logit) => total + Math.exp(logit - logits[truth]), 0);
  const curve = [probability()];
  for (const patch of [...order].reverse()) {
    for (let column = 0; column < logits.length; column++) logits[column] += added[patch * logits.length + column];
    curve.push(probability());
  }
  return curve.reverse();
}

/** The mean curve of some random orders, which are the same on every visit. */
function randomCurve(surrogate) {
  let seed = 1;
  const shuffled = () => highestFirst(surrogate.saliency.map(() => (seed = (seed * 48271) % 2147483647)));
  const curves = indices(RANDOM_ORDERS).map(() => deletionCurve(surrogate, shuffled()));
  return curves[0].map((_, step) => curves.reduce((total, curve) => total + curve[step], 0) / curves.length);
}
