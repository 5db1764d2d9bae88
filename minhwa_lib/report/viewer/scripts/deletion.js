// The deletion slider, under the curves along which it moves.

const ORDERS = { evidence: "by evidence", gradient: "by gradient", random: "at random" };

function deletionPanel({ index, store }) {
  const patches = patchCount(index);
  const chart = svg("svg", { viewBox: `0 0 ${patches} 100`, preserveAspectRatio: "none", "aria-hidden": "true" });
  const [marker, value, subject, count, legend] = [".marker", "output", "span", "span", ".legend"].map((s) => el(s));
  const input = slider(store, "deleted", "Patches deleted", patches);
  const node = el(
    ".deletion", {},
    el(".reading", {}, el("h3", {}, "Delete patches"), value, subject),
    el(".plot", {}, legend, el(".chart", {}, chart, marker), input, count),
  );
  let curves = {};

  store.watch(["work", "map"], ({ work, map }) => {
    node.hidden = !work?.surrogate;
    if (node.hidden) return;
    const { surrogate } = work;
    curves = {
      ...(map && { evidence: deletionCurve(surrogate, map.order) }),
      gradient: deletionCurve(surrogate, highestFirst(surrogate.saliency)),
      random: randomCurve(surrogate),
    };
    const points = (curve) => curve.map((share, step) => `${step},${(100 - 100 * share).toFixed(2)}`).join(" ");
    const line = ([name, curve]) => svg("polyline", { class: name, points: points(curve) });
    put(chart, Object.entries(curves).reverse().map(line));
    put(subject, el("b", {}, index.classes[surrogate.truth]), "the surrogate’s probability");
  });
  store.watch(["work", "map", "deleted"], ({ deleted }) => {
    if (node.hidden) return;
    const [[order, curve]] = Object.entries(curves);
    value.textContent = percent(curve[deleted]);
    value.dataset.probability = curve[deleted];
    count.textContent = `${deleted} of ${patches} patches deleted`;
    input.setAttribute("aria-valuetext", `${count.textContent}, probability ${value.textContent}`);
    marker.className = `marker ${order}`;
    marker.style.cssText = `left:${(100 * deleted) / patches}%;top:${100 - 100 * curve[deleted]}%`;
    const key = ([name, each]) => el(`span.${name}`, {}, `${ORDERS[name]} `, el("b", {}, percent(each[deleted])));
    put(legend, Object.entries(curves).map(key));
  });
  return node;
}
