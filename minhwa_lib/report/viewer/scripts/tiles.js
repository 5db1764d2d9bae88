// Deep zoom: tiles of the scan, laid over the preview where it has too few pixels.
//
// A pyramid has the `width` and `height` of its finest level, the `side` of a tile, a number of `levels`, the `box`
// that it covers as shares of the picture, and the `address` of a tile by its halvings, column and row.

const TILE_DELAY = 50; // so that a quick pan asks for no tile that it only passes

function storedPyramid(source, { number, tiles }) {
  const address = (...tile) => source.image(`tiles/${number}/${tile.join("-")}.jpg`);
  return tiles && { ...tiles, box: WHOLE_BOX, address };
}

async function servedPyramid(desk, id, isWholeScan) {
  const { width, height, frame, tile: side, levels } = await desk.call("scan", { id });
  const address = (halvings, column, row) => desk.image("tile", { id, level: levels - 1 - halvings, column, row });
  const box = isWholeScan ? WHOLE_BOX : toShares([0, 0, width, height], frame);
  return { width, height, side, levels, box, address };
}

/** What a light table needs to show a card's picture: the `card`, a `preview` and a `pyramid`. */
function pictureOf(source, card) {
  return {
    card,
    preview: () => source.image(`pictures/${card.number}.jpg`),
    pyramid: async () => (source.desk ? servedPyramid(source.desk, card.id) : storedPyramid(source, card)),
  };
}

/** The same for a whole scan, mount and all. */
function scanOf(desk, { id, name, width, height }) {
  return {
    card: { id, name, ratio: width / height, frame: [0, 0, width, height] },
    preview: () => desk.image("detail", { id, size: 1200 }),
    pyramid: () => servedPyramid(desk, id, true),
  };
}

/** The tiles that cover what is `visible` of a picture that is `pixels` wide on the screen. */
function tilesFor(pyramid, visible, pixels) {
  const { width, height, side, levels, box } = pyramid;
  const halvings = clamp(Math.floor(Math.log2(width / box[2] / pixels)), 0, levels - 1);
  const wanted = toShares(visible, box);
  function along(axis, length) {
    const share = (side * 2 ** halvings) / length;
    const first = Math.max(0, Math.floor(wanted[axis] / share));
    const end = Math.ceil(Math.min(1, wanted[axis] + wanted[axis + 2]) / share - 1e-9);
    return indices(Math.max(0, end - first)).map((step) => {
      const start = (first + step) * share;
      const extent = Math.min(share, 1 - start);
      return { number: first + step, start: box[axis] + start * box[axis + 2], extent: extent * box[axis + 2] };
    });
  }
  const tile = (column, row) => ({
    name: [halvings, column.number, row.number],
    box: [column.start, row.start, column.extent, row.extent],
  });
  return along(0, width).flatMap((column) => along(1, height).map((row) => tile(column, row)));
}

/** One picture: its preview, and tiles once the view needs them. `failed` is told of whatever cannot be loaded. */
function pictureLayer(work, failed, attributes = {}) {
  const onerror = () => failed(new Error(`The picture of “${titleOf(work.card)}” could not be loaded.`));
  const preview = picture(work.preview(), { class: "preview", onload: draw, onerror, ...attributes });
  const node = el(".picture", {}, preview);
  const tiles = new Map();
  let view, pyramid, timer;

  /** A desk takes some seconds over a huge scan, the first time. */
  async function prepare() {
    node.classList.add("preparing");
    const found = await work.pyramid().catch(failed);
    node.classList.remove("preparing");
    return found;
  }

  async function draw() {
    timer = null;
    if (!view || !preview.naturalWidth || !node.isConnected) return;
    const isSharp = () => view.width * devicePixelRatio <= 1.1 * preview.naturalWidth;
    const hasEveryPixel = preview.naturalWidth >= Math.floor(work.card.frame?.[2]);
    const found = !isSharp() && !hasEveryPixel && (await (pyramid ??= prepare()));
    lay(found ? tilesFor(found, view.visible, view.width * devicePixelRatio) : [], found);
  }

  function lay(wanted, source) {
    const names = new Set(wanted.map(({ name }) => String(name)));
    for (const { name, box } of wanted.filter(({ name }) => !tiles.has(String(name)))) {
      const image = picture(source.address(...name), { class: "piece", onload: schedule, onerror });
      tiles.set(String(name), { box, image: node.appendChild(place(image, box)) });
    }
    // Those of another level stay until their replacements have come.
    const complete = [...names].every((name) => tiles.get(name).image.naturalWidth);
    for (const [name, { box, image }] of tiles) {
      if (names.has(name) || (!complete && areaOf(cutTo(box, view.visible)))) continue;
      image.remove();
      tiles.delete(name);
    }
  }

  function schedule() {
    timer ??= setTimeout(draw, TILE_DELAY);
  }

  function show(next) {
    view = next;
    schedule();
  }
  return { node, show };
}
