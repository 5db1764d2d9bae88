// The arithmetic: maps from logits, and the surrogate's probability as patches go.

const RANDOM_ORDERS = 20;
const sigmoid = (logit) => 1 / (1 + Math.exp(-logit));
const indices = (length) => Array.from({ length }, (_, position) => position);
const highestFirst = (scores) => indices(scores.length).sort((a, b) => scores[b] - scores[a]);
const patchCount = ({ grid: [rows, columns] }) => rows * columns;

function unpack({ float16 }) {
  const bytes = atob(float16);
  return new Float32Array(bytes.length / 2).map((_, position) => {
    const bits = bytes.charCodeAt(2 * position) | (bytes.charCodeAt(2 * position + 1) << 8);
    const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
    return (bits >> 15 ? -1 : 1) * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
  });
}

function openWork(card, details) {
  const work = { ...details, card, maps: details.maps && unpack(details.maps) };
  if (details.surrogate) {
    const { truth, added, empty, saliency } = details.surrogate;
    work.surrogate = { truth, added: unpack(added), empty: unpack(empty), saliency: unpack(saliency) };
  }
  return work;
}

const logitsAt = ({ maps, objects }, patch) => maps.subarray(patch * objects.length, (patch + 1) * objects.length);

/** A map has `heat` from 0 to 1 for drawing, the `order` in which its patches are deleted, and a `strength`. */
function mapOf(scores, values, strength) {
  const peak = Math.max(...values, 1e-12);
  return { heat: values.map((value) => value / peak), order: highestFirst(scores), strength: strength ?? peak };
}

/** One object's map, or for a column of -1 that of each patch's likeliest object. */
function evidenceMap(work, column) {
  const patches = indices(work.maps.length / work.objects.length).map((patch) => logitsAt(work, patch));
  const logits = patches.map((each) => (column < 0 ? Math.max(...each) : each[column]));
  return mapOf(logits, logits.map(sigmoid));
}

const saliencyMap = ({ saliency }) => mapOf(saliency, saliency.map((value) => Math.max(0, value)), 1);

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
