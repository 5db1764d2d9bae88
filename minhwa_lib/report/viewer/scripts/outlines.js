// Outlines on a picture, and the one `selection` that the user draws, picks or adjusts.
//
// An outline is a `box`, a `kind` that styles it, and a `label`. A selection that she has changed is `adjusted`, and
// one that she began is `drawn`.

const GRIPS = ["nw", "n", "ne", "e", "se", "s", "sw", "w"];
const LEAST_DRAG = 6; // pixels; less is a click

function outlineLayer(store) {
  const node = el(".boxes");
  const outline = ({ box, kind, label }) => place(el(`.box.${kind}`, {}, label && el("span", {}, label)), box);
  store.watch(["outlines", "selection"], ({ outlines, selection }) => {
    put(node, outlines.filter(({ box }) => box !== selection?.original).map(outline));
  });
  return node;
}

const selected = (outline) => outline && { ...outline, original: outline.box };

/** A box after one of its grips has been dragged from one point to another. */
function dragged(box, grip, from, to) {
  if (grip === "move") {
    const left = clamp(box[0] + to.x - from.x, 0, 1 - box[2]);
    const top = clamp(box[1] + to.y - from.y, 0, 1 - box[3]);
    return [left, top, box[2], box[3]];
  }
  const near = { x: grip.includes("w") ? to.x : box[0], y: grip.includes("n") ? to.y : box[1] };
  const far = { x: grip.includes("e") ? to.x : box[0] + box[2], y: grip.includes("s") ? to.y : box[1] + box[3] };
  return between(near, far);
}

/** A mouse draws on a picture that is whole. On one that can be panned, it takes Shift or the drawing tool. */
function selectionLayer(store, frame, sheet) {
  const tag = el("span", { "data-grip": "move", title: "Drag to move the box" });
  const node = el(".selection", {}, tag, GRIPS.map((grip) => el("i", { "data-grip": grip })));
  let gesture;

  function pointOf({ clientX, clientY }) {
    const { left, top, width, height } = sheet.getBoundingClientRect();
    return { x: clamp((clientX - left) / width, 0, 1), y: clamp((clientY - top) / height, 0, 1) };
  }

  function begin(event) {
    if (event.button || !store.state.editable || !event.isPrimary) return;
    const { grip } = event.target.dataset;
    const isFree = event.pointerType === "mouse" && !frame.classList.contains("zoomed");
    const edits = Boolean(grip) || store.state.drawing || event.shiftKey || isFree;
    gesture = { event, grip, edits, from: pointOf(event), before: store.state.selection };
    if (!edits) return;
    event.preventDefault(); // which tells the camera to keep still
    frame.setPointerCapture(event.pointerId);
  }

  function proceed(event) {
    if (gesture?.event.pointerId !== event.pointerId) return;
    const { grip, edits, from, before } = gesture;
    const distance = Math.hypot(event.clientX - gesture.event.clientX, event.clientY - gesture.event.clientY);
    gesture.moved ||= distance >= LEAST_DRAG;
    if (!edits || !gesture.moved) return;
    const to = pointOf(event);
    if (grip) store.set({ selection: { ...before, box: dragged(before.box, grip, from, to), adjusted: true } });
    else store.set({ selection: { box: between(from, to), drawn: true } });
  }

  function pick({ x, y }) {
    const under = store.state.outlines.filter(({ box }) => contains(box, [x, y, 1e-6, 1e-6]));
    const [smallest] = under.sort((a, b) => areaOf(a.box) - areaOf(b.box));
    if (smallest) store.set({ selection: selected(smallest) });
  }

  function end(event) {
    if (!gesture) return;
    const { grip, edits, from, before, moved } = gesture;
    gesture = null;
    const isSliver = Math.min(node.offsetWidth, node.offsetHeight) < LEAST_DRAG;
    if (event.type === "pointercancel" || (moved && edits && isSliver)) store.set({ selection: before });
    else if (moved) store.set({ drawing: false });
    else if (!grip) pick(from);
  }

  frame.addEventListener("pointerdown", begin, { capture: true });
  frame.addEventListener("pointermove", proceed);
  frame.addEventListener("pointerup", end);
  frame.addEventListener("pointercancel", end);
  store.watch(["drawing"], ({ drawing }) => frame.classList.toggle("drawing", drawing));
  store.watch(["selection", "editable"], ({ selection, editable }) => {
    node.hidden = !selection;
    if (!selection) return;
    const isUnsaved = selection.drawn || selection.adjusted;
    node.className = `selection ${isUnsaved ? "" : selection.kind} ${editable ? "editable" : ""}`;
    tag.textContent = isUnsaved ? "Not saved yet" : selection.label;
    place(node, selection.box);
  });
  return node;
}
