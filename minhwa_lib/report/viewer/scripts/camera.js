// Zooming and panning. The view is a zoom over the opening size, and the point of the picture that lies at the centre.

const MARGIN = 28;
const LONG = 5; // a picture this many times longer than it is wide would be a ribbon if it were shown whole
const READABLE = { across: 300, down: 460 };

const isLong = (ratio) => ratio >= LONG || ratio <= 1 / LONG;
const fittedWidth = (width, height, ratio) => Math.max(1, Math.min(width - MARGIN, (height - MARGIN) * ratio));

/** A picture opens whole, but a long scroll opens at a size that can be read, and runs out of its frame. */
function openingWidth(across, down, ratio) {
  const readable = ratio > 1 ? Math.min(READABLE.down, 0.7 * down) * ratio : Math.min(READABLE.across, 0.7 * across);
  return Math.max(fittedWidth(across, down, ratio), isLong(ratio) ? readable : 0);
}

/** Where the picture lies in a frame, in pixels, with the view held so that the picture stays in sight. */
function framing(frame, { work, zoom, x, y }) {
  const [across, down, { ratio, frame: scanned }] = [frame.clientWidth, frame.clientHeight, work.card];
  const [fitted, opening] = [fittedWidth(across, down, ratio), openingWidth(across, down, ratio)];
  const widest = Math.max(opening, 5 * across, 5 * down * ratio, 2 * (scanned?.[2] ?? 0));
  zoom = clamp(zoom, fitted / opening, Math.min(VIEW.limits.zoom, widest / opening));
  const [width, height] = [opening * zoom, (opening * zoom) / ratio];
  const held = (centre, room, length) => {
    const half = Math.min(0.5, Math.max(0, room - MARGIN) / 2 / length);
    return clamp(centre, half, 1 - half);
  };
  [x, y] = [held(x, across, width), held(y, down, height)];
  const [left, top] = [across / 2 - x * width, down / 2 - y * height];
  const visible = cutTo([-left / width, -top / height, across / width, down / height], WHOLE_BOX);
  return { zoom, x, y, width, height, left, top, visible, whole: width < fitted + 1 };
}

function createCamera(frame, store) {
  /** Zoom about a point, given in pixels from the frame's centre, and then shift the picture. */
  function move(factor, [aboutX, aboutY] = [0, 0], [shiftX, shiftY] = [0, 0]) {
    if (!store.state.work) return;
    const before = framing(frame, store.state);
    const after = framing(frame, { ...store.state, zoom: before.zoom * factor });
    const { zoom, x, y } = framing(frame, {
      work: store.state.work,
      zoom: after.zoom,
      x: before.x + aboutX / before.width - (aboutX + shiftX) / after.width,
      y: before.y + aboutY / before.height - (aboutY + shiftY) / after.height,
    });
    store.set({ zoom, x, y });
  }

  function fromCentre({ clientX, clientY }) {
    const { left, top, width, height } = frame.getBoundingClientRect();
    return [clientX - left - width / 2, clientY - top - height / 2];
  }

  const pointers = new Map();
  const listeners = {
    pointerdown(event) {
      if (event.button || event.defaultPrevented) return;
      frame.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, fromCentre(event));
    },
    pointermove(event) {
      const [was, now] = [pointers.get(event.pointerId), fromCentre(event)];
      if (!was) return;
      const other = [...pointers.values()].find((each) => each !== was);
      const apart = ([x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
      pointers.set(event.pointerId, now);
      if (other) move(apart(now) / apart(was), other);
      else move(1, now, [now[0] - was[0], now[1] - was[1]]);
    },
    lostpointercapture: (event) => pointers.delete(event.pointerId),
    dblclick: (event) => move(event.shiftKey ? 0.5 : 2, fromCentre(event)),
    wheel(event) {
      // A plain wheel scrolls the page, until the picture is larger than its frame.
      if (event.ctrlKey || event.metaKey) move(Math.exp(-clamp(event.deltaY, -30, 30) / 100), fromCentre(event));
      else if (!frame.classList.contains("zoomed")) return;
      else if (framing(frame, store.state).visible[3] > 0.999) move(1, [0, 0], [-event.deltaX - event.deltaY, 0]);
      else move(1, [0, 0], [-event.deltaX, -event.deltaY]);
      event.preventDefault();
    },
  };
  for (const [name, listener] of Object.entries(listeners)) frame.addEventListener(name, listener, { passive: false });
  return move;
}
