// Boxes, as [left, top, width, height]. On a picture they are shares of it; at the desk they are pixels of the scan.

const WHOLE_BOX = [0, 0, 1, 1];

const areaOf = ([, , width, height]) => width * height;
const centreOf = ([left, top, width, height]) => ({ x: left + width / 2, y: top + height / 2 });
const contains = (outer, inner) => areaOf(cutTo(inner, outer)) > 0.9999 * areaOf(inner);

function cutTo(box, bounds) {
  const [left, top] = [0, 1].map((axis) => Math.max(box[axis], bounds[axis]));
  const [right, bottom] = [0, 1].map((axis) => Math.min(box[axis] + box[axis + 2], bounds[axis] + bounds[axis + 2]));
  return [left, top, Math.max(0, right - left), Math.max(0, bottom - top)];
}

/** Intersection over union. */
function overlap(one, other) {
  const shared = areaOf(cutTo(one, other));
  return shared / (areaOf(one) + areaOf(other) - shared);
}

/** The outlines that do not lie on an earlier one. */
const withoutRepeats = (outlines) =>
  outlines.filter(({ box }, position) => outlines.slice(0, position).every((other) => overlap(box, other.box) < 0.8));

const around = ({ x, y }, width, height) => [x - width / 2, y - height / 2, width, height];
const grown = (box, factor) => around(centreOf(box), box[2] * factor, box[3] * factor);

function between(one, other) {
  const [left, top] = [Math.min(one.x, other.x), Math.min(one.y, other.y)];
  return [left, top, Math.abs(one.x - other.x), Math.abs(one.y - other.y)];
}

function toShares([left, top, width, height], frame) {
  return [(left - frame[0]) / frame[2], (top - frame[1]) / frame[3], width / frame[2], height / frame[3]];
}

function toPixels([left, top, width, height], frame) {
  const corner = [frame[0] + left * frame[2], frame[1] + top * frame[3]];
  const size = [Math.max(1, width * frame[2]), Math.max(1, height * frame[3])];
  return [...corner, ...size].map(Math.round);
}

function place(node, box) {
  const [left, top, width, height] = box.map((share) => `${100 * share}%`);
  Object.assign(node.style, { left, top, width, height });
  return node;
}
