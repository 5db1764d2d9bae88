// Drawing a map: the painting is veiled below the threshold, and glows above it inside a thin contour.

const HEAT_PIXELS = 160000;
const VEIL = [20, 18, 28];
const WARM = { edge: [255, 226, 150], peak: [255, 120, 20] };
const COOL = { edge: [190, 235, 255], peak: [0, 150, 255] };

/** For each pixel along a stretch of one side, its four nearest cells and their Catmull-Rom weights. */
function taps(pixels, cells, start, length) {
  return indices(pixels).map((pixel) => {
    const place = (start + (length * (pixel + 0.5)) / pixels) * cells - 0.5;
    const t = place - Math.floor(place);
    const weights = [((2 - t) * t - 1) * t, (3 * t - 5) * t * t + 2, ((4 - 3 * t) * t + 1) * t, (t - 1) * t * t];
    return weights.map((weight, step) => [clamp(Math.floor(place) - 1 + step, 0, cells - 1), weight / 2]);
  });
}

/** The map's values at each pixel of a part of a picture. */
function stretch({ heat, grid: [rows, columns] }, part, ratio) {
  const shape = (ratio * part[2]) / part[3];
  const [width, height] = [shape, 1 / shape].map((each) => Math.ceil(Math.sqrt(HEAT_PIXELS * each)));
  const across = taps(width, columns, part[0], part[2]);
  const lines = [];
  const lineOf = (row) =>
    Float32Array.from(across, (near) => near.reduce((sum, [column, w]) => sum + w * heat[row * columns + column], 0));
  const values = new Float32Array(width * height);
  taps(height, rows, part[1], part[3]).forEach((near, y) => {
    for (const [row, weight] of near) {
      const line = (lines[row] ??= lineOf(row));
      for (let x = 0; x < width; x++) values[y * width + x] += weight * line[x];
    }
  });
  return { values, width, height };
}

function paintHeat(canvas, { values, width, height }, threshold, strength, { edge, peak }) {
  const image = new ImageData(width, height);
  const pixels = image.data;
  const brightness = 0.15 + 0.85 * Math.sqrt(strength); // weak evidence must look weak
  const level = threshold || -1e3;
  for (let at = 0; at < values.length; at++) {
    const value = values[at];
    const dx = values[at % width ? at - 1 : at + 1] - value;
    const dy = values[at < width ? at + width : at - width] - value;
    const inward = (value - level) / (Math.sqrt(dx * dx + dy * dy) + 1e-6); // pixels from the contour
    const inside = clamp(inward + 1, 0, 1);
    const line = clamp(1.6 - Math.abs(inward), 0, 1);
    const warmth = clamp((value - threshold) / (1.001 - threshold), 0, 1);
    const veil = brightness * 0.62 * (1 - inside);
    const glow = brightness * inside * Math.max(line, 0.42 * warmth);
    const veiled = veil / (veil + glow + 1e-6);
    for (let channel = 0; channel < 3; channel++) {
      const lit = edge[channel] + (peak[channel] - edge[channel]) * Math.min(1, 0.3 + warmth) * (1 - line);
      pixels[4 * at + channel] = lit + (VEIL[channel] - lit) * veiled;
    }
    pixels[4 * at + 3] = 255 * (veil + glow);
  }
  Object.assign(canvas, { width, height }).getContext("2d").putImageData(image, 0, 0);
}

/** The map that a store holds under `key`. Only the part near the view is painted, so it is sharp at any zoom. */
function heatLayer(store, key, colours) {
  const node = el("canvas");
  let painted = {};
  let waiting = null;

  function paint() {
    const { [key]: map, work, threshold, overlay, opacity } = store.state;
    const { visible } = waiting;
    waiting = null;
    node.style.opacity = map && overlay ? opacity / 100 : 0;
    if (!map || !overlay) return;
    const part = cutTo(grown(visible, 1.6), WHOLE_BOX);
    const serves = painted.map === map && contains(painted.part, visible) && areaOf(painted.part) < 3 * areaOf(part);
    if (!serves) painted = { map, part, field: stretch(map, part, work.card.ratio) };
    if (painted.threshold === threshold) return;
    painted.threshold = threshold;
    paintHeat(place(node, painted.part), painted.field, threshold / 100, map.strength, colours);
  }

  /** Opening a painting changes the view several times over, and only the last is worth painting. */
  function show(view) {
    if (!waiting) queueMicrotask(paint);
    waiting = view;
  }
  return { node, show };
}
