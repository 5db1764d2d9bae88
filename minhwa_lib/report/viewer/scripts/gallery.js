// The thumbnails. Only the rows in sight exist, so a collection's size costs nothing.

const TILE_WIDTH = { beside: 88, wall: 132 };
const CAPTION_HEIGHT = 24;

function gallery({ index, store, source, sizedBy, open }, step) {
  const floor = el(".floor");
  const listbox = { role: "listbox", tabindex: 0, "aria-label": "Paintings", onkeydown };
  const list = el(".gallery", listbox, floor);
  const tiles = new Map();
  let [columns, rowHeight] = [1, 1];

  function tile(card) {
    const disagreement = isDisputed(card) ? `Catalogued as ${card.label}, predicted ${card.predicted}` : card.label;
    return el(
      isDisputed(card) ? ".tile.disputed" : ".tile",
      {
        role: "option",
        id: `tile-${card.number}`,
        title: `${titleOf(card)}\n${disagreement ?? ""}`.trim(),
        onclick: () => open(card.id),
      },
      el(".mount", {}, thumbnail(source, card)),
      el("span", {}, titleOf(card)),
    );
  }

  function draw() {
    const { matches, id, has } = store.state;
    const column = index.objects.indexOf(has);
    const first = Math.max(0, Math.floor(list.scrollTop / rowHeight) - 1) * columns;
    const rows = list.clientHeight && Math.ceil(list.clientHeight / rowHeight) + 3;
    const visible = matches.slice(first, first + rows * columns);
    for (const [card, node] of tiles) if (!visible.includes(card) && tiles.delete(card)) node.remove();
    list.removeAttribute("aria-activedescendant");
    visible.forEach((card, offset) => {
      if (!tiles.has(card)) tiles.set(card, floor.appendChild(tile(card)));
      const [node, position] = [tiles.get(card), first + offset];
      const [left, top] = [(100 * (position % columns)) / columns, Math.floor(position / columns) * rowHeight];
      node.style.cssText = `left:${left}%;top:${top}px;width:${100 / columns}%;height:${rowHeight}px`;
      Object.assign(node, { ariaSelected: card.id === id, ariaPosInSet: position + 1, ariaSetSize: matches.length });
      node.classList.toggle("guess", isGuess(card, column));
      if (card.id === id) list.setAttribute("aria-activedescendant", node.id);
    });
  }

  function arrange() {
    const { matches, id, wall } = store.state;
    columns = Math.max(2, Math.round(floor.clientWidth / TILE_WIDTH[wall ? "wall" : "beside"]));
    rowHeight = Math.round((1.15 * floor.clientWidth) / columns) + CAPTION_HEIGHT;
    floor.style.height = `${Math.ceil(matches.length / columns) * rowHeight}px`;
    const top = Math.floor(Math.max(0, matches.findIndex((card) => card.id === id)) / columns) * rowHeight;
    const nearest = clamp(list.scrollTop, top + rowHeight - list.clientHeight, top);
    const far = Math.abs(nearest - list.scrollTop) > 2 * rowHeight;
    list.scrollTop = far ? top - rowHeight * Math.floor(list.clientHeight / rowHeight / 3) : nearest;
    draw();
  }

  function onkeydown(event) {
    const page = columns * Math.floor(list.clientHeight / rowHeight);
    const moves = { ArrowUp: -columns, ArrowDown: columns, PageUp: -page, PageDown: page, Home: -1e9, End: 1e9 };
    if (event.shiftKey) return;
    if (event.key === "Enter") store.set({ wall: false });
    else if (event.key in moves) step(moves[event.key]);
    else return;
    event.preventDefault();
  }

  store.watch(["matches", "id"], sizedBy(list, arrange));
  list.addEventListener("scroll", sizedBy(list, draw));
  return list;
}
