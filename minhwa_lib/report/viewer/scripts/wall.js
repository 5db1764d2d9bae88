// The wall of details, best first, with a line where the likely ones end.

const STANDINGS = { confirmed: "✓ Confirmed", rejected: "✕ Rejected", saving: "Saving…", failed: "Not saved" };

function detailWall({ index, cards }, finder, hunt) {
  const { state } = hunt.store;
  const line = el("p.line", { role: "separator" });
  const grid = el(".details", { role: "listbox", "aria-label": "Matching details" });
  const node = el(".hits", { onscroll: fill }, grid);
  let tiles = new Map();

  function createTile(hit) {
    const [score, standing] = [el("small"), el("em")];
    const onclick = () => hunt.store.set({ current: state.hits.find(({ id }) => id === hit.id) });
    const caption = el("p", {}, el("span", {}, titleOf(hit)), score);
    const crop = el(".crop", {}, finder.closeUp(hit), standing);
    const tile = el(".detail", { role: "option", title: titleOf(hit), onclick }, crop, caption);
    return { tile, score, standing, box: hit.box };
  }

  function tileOf(hit, column) {
    const known = tiles.get(hit.id);
    const parts = known && overlap(known.box, hit.box) > 0.8 ? known : createTile(hit);
    const status = hit.saving ?? hit.mark?.verdict ?? "";
    const isCatalogued = cards.get(hit.id)?.named?.includes(column);
    Object.assign(parts.tile.dataset, { id: hit.id, status, likely: hit.likely });
    parts.score.textContent = percent(hit.score);
    parts.standing.textContent = STANDINGS[status] ?? (isCatalogued ? "Catalogued" : "");
    return parts;
  }

  function draw({ hits, found }) {
    const column = columnOf(index, found?.motif);
    tiles = new Map(hits.map((hit) => [hit.id, tileOf(hit, column)]));
    const nodes = [...tiles.values()].map(({ tile }) => tile);
    const end = hits.findLastIndex((hit) => hit.likely && hit.mark?.verdict !== "rejected") + 1;
    line.textContent = end ? "Likely matches end here" : "Nothing is likely. These come nearest";
    if (end < hits.length || (end && end === found.total)) nodes.splice(end, 0, line);
    // Only what has moved is touched, so that the rest neither flickers nor scrolls.
    const wanted = new Set(nodes);
    for (const child of [...grid.children]) if (!wanted.has(child)) child.remove();
    let next = grid.firstChild;
    for (const each of nodes) {
      if (each === next) next = next.nextSibling;
      else grid.insertBefore(each, next);
    }
    requestAnimationFrame(fill);
  }

  function fill() {
    const unseen = (axis, size) => node[`scroll${size}`] - node[`scroll${axis}`] - node[`client${size}`];
    if (node.clientHeight && unseen("Top", "Height") < 400 && unseen("Left", "Width") < 400) hunt.extend();
  }

  /** Scroll the wall, and not the page, until a tile is in sight. */
  function reveal(tile) {
    const [inner, outer] = [tile, node].map((each) => each.getBoundingClientRect());
    node.scrollTop += Math.min(inner.top - outer.top - 8, Math.max(0, inner.bottom - outer.bottom + 60));
  }

  hunt.store.watch(["query"], () => tiles.clear());
  hunt.store.watch(["hits"], draw);
  hunt.store.watch(["hits", "current"], ({ current }) => {
    grid.querySelector("[aria-selected=true]")?.setAttribute("aria-selected", false);
    tiles.get(current?.id)?.tile.setAttribute("aria-selected", true);
  });
  hunt.store.watch(["current"], ({ current }) => tiles.has(current?.id) && reveal(tiles.get(current.id).tile));
  const columns = () => getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  return { node, columns };
}
