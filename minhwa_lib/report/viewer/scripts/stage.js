// The painting under its maps: object evidence in one pane, and gradient saliency in another.

const ZOOM_STEP = 1.6;
const OBJECTS_AT_POINTER = 3;

function place(node, [left, top, width, height]) {
  node.style.cssText = `left:${100 * left}%;top:${100 * top}%;width:${100 * width}%;height:${100 * height}%`;
  return node;
}

function pane({ index, store, source, sizedBy }, kind, colours, shownMap, captionOf) {
  const [rows, columns] = index.grid;
  const [image, canvas, boxes, cursor] = [el(".picture"), el("canvas"), el(".boxes"), el(".cursor")];
  const patches = indices(patchCount(index)).map(() => el("i"));
  const grid = el(".patches", { style: `--rows:${rows};--columns:${columns}` }, patches);
  const sheet = el(".sheet", {}, image, canvas, grid, boxes, cursor);
  const frame = el(".frame", { onpointermove: probe, onpointerdown: probe, onpointerleave: leave }, sheet);
  const caption = el("figcaption");
  let map, field;

  function probe({ clientX, clientY }) {
    const { left, top, width, height } = sheet.getBoundingClientRect();
    const row = Math.floor((rows * (clientY - top)) / height);
    const column = Math.floor((columns * (clientX - left)) / width);
    const inside = row >= 0 && row < rows && column >= 0 && column < columns;
    store.set({ probe: inside ? row * columns + column : null });
  }

  function leave(event) {
    if (event.pointerType !== "touch") store.set({ probe: null });
  }

  function position() {
    if (!store.state.work) return;
    const { left, top, width, height, zoom } = framing(frame, store.state);
    sheet.style.cssText = `left:${left}px;top:${top}px;width:${width}px;height:${height}px`;
    frame.classList.toggle("zoomed", zoom > 1);
  }

  store.watch(["work"], ({ work }) => {
    if (!work) return;
    const full = picture(source, `pictures/${work.card.number}.jpg`);
    put(image, Object.assign(full, { alt: titleOf(work.card) }));
  });
  store.watch(["work", "object"], ({ work, object }) => {
    const outline = ({ box, names }) =>
      place(el(object && !names.includes(object) ? ".box.other" : ".box", {}, el("span", {}, names.join(", "))), box);
    put(boxes, work?.boxes?.map(outline));
  });
  store.watch(["work", "map", "saliency"], (state) => {
    map = state.work && shownMap(state);
    field = map && stretch(map.heat, index.grid, state.work.card.ratio);
    put(caption, map && captionOf(state));
  });
  store.watch(["work", "map", "saliency", "threshold"], ({ threshold }) => {
    if (map) paintHeat(canvas, field, threshold / 100, map.strength, colours);
  });
  store.watch(["work", "map", "saliency", "opacity", "overlay", "boxes"], (state) => {
    canvas.style.opacity = map && state.overlay ? state.opacity / 100 : 0;
    boxes.hidden = !state.boxes;
  });
  store.watch(["work", "map", "saliency", "deleted"], ({ work, deleted }) => {
    // Without object evidence, the only order left is the gradient's.
    const order = work?.surrogate ? (map || saliencyMap(work.surrogate)).order : [];
    const gone = new Set(order.slice(0, deleted));
    patches.forEach((patch, number) => patch.classList.toggle("gone", gone.has(number)));
  });
  store.watch(["probe", "work"], ({ probe, work }) => {
    cursor.hidden = probe === null || !work?.maps;
    place(cursor, [(probe % columns) / columns, Math.floor(probe / columns) / rows, 1 / columns, 1 / rows]);
  });
  store.watch(["work", "zoom", "x", "y"], sizedBy(frame, position));
  return { node: el(`figure.pane.${kind}`, {}, frame, caption), cursor, move: createCamera(frame, store) };
}

function stage(viewer) {
  const { index, store, sizedBy } = viewer;
  const evidence = pane(viewer, "evidence", WARM, (state) => state.map, ({ object, map }) => [
    el("b", {}, index.objects.includes(object) ? heading(object) : "All objects"),
    ` · peaks at ${percent(map.strength)}`,
  ]);
  const gradient = pane(
    viewer, "gradient", COOL,
    ({ saliency, work }) => saliency && work.surrogate && saliencyMap(work.surrogate),
    ({ work }) => [el("b", {}, "Gradient saliency"), ` · for ${work.card.label}`],
  );
  const zoom = (steps) => evidence.move(ZOOM_STEP ** steps);
  const tip = el(".tip", { "aria-live": "polite" });
  const node = el(
    ".stage",
    { tabindex: 0, role: "group", "aria-label": "The painting. Shift and the arrow keys read it patch by patch." },
    evidence.node, gradient.node, tip,
    el(
      ".zoom", {},
      iconButton("plus", "Zoom in", () => zoom(1)),
      iconButton("minus", "Zoom out", () => zoom(-1)),
      iconButton("fit", "Whole painting", () => store.set(WHOLE_PICTURE)),
    ),
  );

  function split() {
    const { work, saliency } = store.state;
    gradient.node.hidden = !(saliency && work?.surrogate);
    const [width, height, ratio] = [node.clientWidth, node.clientHeight, work?.card.ratio];
    node.classList.toggle("stacked", fittedWidth(width, height / 2, ratio) > fittedWidth(width / 2, height, ratio));
  }
  store.watch(["work", "saliency"], sizedBy(node, split));

  store.watch(["probe", "work", "zoom", "x", "y"], ({ probe, work }) => {
    tip.hidden = probe === null || !work?.maps;
    if (tip.hidden) return;
    const logits = logitsAt(work, probe);
    const line = (column) => el("p", {}, el("span", {}, index.objects[column]), percent(sigmoid(logits[column])));
    put(tip, highestFirst(logits).slice(0, OBJECTS_AT_POINTER).map(line));
    const [cell, room] = [evidence.cursor, node].map((each) => each.getBoundingClientRect());
    const fits = cell.right + tip.offsetWidth + 16 < room.right;
    const left = (fits ? cell.right + 8 : cell.left - tip.offsetWidth - 8) - room.left;
    tip.style.left = `${clamp(left, 4, room.width - tip.offsetWidth - 4)}px`;
    tip.style.top = `${clamp(cell.top - room.top, 4, room.height - tip.offsetHeight - 4)}px`;
  });

  /** Move the probe by whole patches, and bring it to the centre of a zoomed picture. */
  function nudge(right, down) {
    const [rows, columns] = index.grid;
    const from = store.state.probe ?? Math.floor(rows / 2) * columns + Math.floor(columns / 2);
    const row = clamp(Math.floor(from / columns) + down, 0, rows - 1);
    const column = clamp((from % columns) + right, 0, columns - 1);
    const centred = store.state.zoom > 1 && { x: (column + 0.5) / columns, y: (row + 0.5) / rows };
    store.set({ probe: row * columns + column, ...centred });
  }
  return { node, zoom, nudge };
}
