// A light table: one picture to zoom and pan, under its map and its outlines. Its store holds `EMPTY_TABLE`'s keys.

const ZOOM_STEP = 1.6;
const EMPTY_TABLE = { work: null, map: null, outlines: [], selection: null, editable: false, drawing: false };

/** The whole of a long scroll in miniature, with its outlines and the part in view. A press on it goes there. */
function overviewStrip(store) {
  const [image, ticks, marker] = [el("span"), el("span"), el("i")];
  function go(event) {
    if (!event.buttons) return;
    node.setPointerCapture(event.pointerId);
    const { left, top, width, height } = node.getBoundingClientRect();
    const [x, y] = [(event.clientX - left) / width, (event.clientY - top) / height].map((share) => clamp(share, 0, 1));
    store.set({ x, y });
  }
  const listeners = { onpointerdown: go, onpointermove: go };
  const node = el(".overview", { title: "The whole scroll", ...listeners }, image, ticks, marker);
  store.watch(["outlines"], ({ outlines }) => put(ticks, outlines.map(({ box }) => place(el("b"), box))));
  store.watch(["work"], ({ work }) => {
    node.hidden = !work || !isLong(work.card.ratio);
    if (node.hidden) return;
    node.classList.toggle("upright", work.card.ratio < 1);
    node.style.setProperty("--ratio", work.card.ratio);
    put(image, picture(work.preview()));
  });
  return { node, show: ({ visible }) => place(marker, visible) };
}

/** One view of the store's picture, under the map that the store holds as `mapKey`. */
function pane({ sizedBy, messages }, store, mapKey = "map", colours = WARM) {
  const [holder, heat, overview] = [el(), heatLayer(store, mapKey, colours), overviewStrip(store)];
  const sheet = el(".sheet", {}, holder, heat.node);
  const frame = el(".frame", {}, sheet);
  const wait = el("p.wait", {}, "Preparing the full scan…");
  let layer;

  function load(work) {
    const retry = () => store.set({ work: { ...store.state.work } }); // in every pane that shows it
    const failed = (error) => void (work === store.state.work && messages.fail("picture", error.message, retry));
    const loaded = pictureLayer(work, failed, { alt: titleOf(work.card) });
    put(holder, loaded.node);
    return loaded;
  }

  function position() {
    if (!store.state.work || !frame.clientWidth || !frame.clientHeight) return;
    layer ??= load(store.state.work);
    const view = framing(frame, store.state);
    sheet.style.cssText = `translate:${view.left}px ${view.top}px;width:${view.width}px;height:${view.height}px`;
    frame.classList.toggle("zoomed", !view.whole);
    for (const each of [layer, heat, overview]) each.show(view);
  }

  /** Bring a box to the centre, if it is out of sight. */
  function reveal(box) {
    if (box && !contains(framing(frame, store.state).visible, box)) store.set(centreOf(box));
  }

  store.watch(["work"], ({ work }) => {
    messages.settle("picture");
    layer = null; // until the pane is in sight
    sheet.hidden = !work;
    put(holder);
  });
  store.watch(["work", "zoom", "x", "y", mapKey, "threshold", "overlay", "opacity"], sizedBy(frame, position));
  const node = el(".window", {}, frame, overview.node, wait);
  return { node, frame, sheet, reveal, move: createCamera(frame, store) };
}

/** Add outlines and a selection to a pane. Returns its buttons and their keys. */
function equip(store, { frame, sheet, move }) {
  sheet.append(outlineLayer(store), selectionLayer(store, frame, sheet));
  const zoom = (closer) => move(closer ? ZOOM_STEP : 1 / ZOOM_STEP);
  const whole = () => store.set({ ...OPENING_VIEW, zoom: isLong(store.state.work?.card.ratio) ? 0 : 1 });
  const draw = toggle(store, "drawing", iconButton("draw", "Draw a box"));
  store.watch(["editable"], ({ editable }) => (draw.hidden = !editable));
  const buttons = el(
    ".zoom", {},
    iconButton("plus", "Zoom in", () => zoom(true)),
    iconButton("minus", "Zoom out", () => zoom(false)),
    iconButton("fit", "Whole painting", whole),
    draw,
  );
  const keys = () => [
    [["-", "+"], "Zoom out or in", zoom],
    [["Ctrl", "wheel"], "Zoom; or pinch, or double-click"],
    [["0"], "Whole painting", whole],
    ...(store.state.editable ? [[["d"], "Draw a box; or drag with Shift", () => draw.click()]] : []),
  ];
  return { buttons, keys };
}

/** A table with a store of its own, for a room other than the paintings'. */
function lightTable(viewer) {
  const { overlay, opacity, threshold } = VIEW.display;
  const store = createStore({ ...EMPTY_TABLE, ...OPENING_VIEW, overlay, opacity, threshold });
  const view = pane(viewer, store);
  const { buttons, keys } = equip(store, view);

  /** Put a picture on the table. If it is there already, it keeps its zoom. */
  function show({ work, ...rest }) {
    const stays = work && work.card.id === store.state.work?.card.id;
    const { editable } = store.state;
    const placed = stays ? { work: store.state.work } : { work, ...OPENING_VIEW };
    store.set({ ...EMPTY_TABLE, editable, ...placed, ...rest });
    if (work) view.reveal(store.state.selection?.box ?? store.state.outlines[0]?.box);
  }
  return { node: el(".stage", {}, view.node, buttons), store, show, keys };
}
