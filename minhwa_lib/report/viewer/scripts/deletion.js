// The deletion slider, under the curves along which it moves.

const ORDERS = { evidence: "by evidence", gradient: "by gradient", random: "at random" };

function deletionPanel({ index, store }) {
  const patches = patchCount(index);
  const chart = svg("svg", { viewBox: `0 0 ${patches} 100`, preserveAspectRatio: "none", "aria-hidden": "true" });
  const [marker, value, subject, count, legend] = [".marker", "output", "span", "span", ".legend"].map((s) => el(s));
  const input = slider(store, "deleted", "Patches deleted", patches);
  const reset = el("button.link", { onclick: () => store.set({ deleted: 0 }) }, "Reset");
  const node = el(
    "details.deletion", { ontoggle: () => store.set({ experimenting: node.open }) },
    el("summary", {}, "Experiment: delete patches"),
    el(
      "", {},
      el("p.reading", {}, subject, value),
      el(".plot", {}, legend, el(".chart", {}, chart, marker), input, el("p", {}, count, reset)),
    ),
  );
  let curves = {};

  store.watch(["deleted"], ({ deleted }) => deleted && (node.open = true));
  store.watch(["work", "map", "experimenting"], ({ work, map }) => {
    node.hidden = !work?.surrogate;
    curves = {};
    if (node.hidden || !node.open) return;
    const { surrogate } = work;
    curves = {
      ...(map && { evidence: deletionCurve(surrogate, patchOrder(map, index.grid)) }),
      gradient: deletionCurve(surrogate, highestFirst(surrogate.saliency)),
      random: randomCurve(surrogate),
    };
    const points = (curve) => curve.map((share, step) => `${step},${(100 - 100 * share).toFixed(2)}`).join(" ");
    const line = ([name, curve]) => svg("polyline", { class: name, points: points(curve) });
    put(chart, Object.entries(curves).reverse().map(line));
    const truth = el("b", {}, index.classes[surrogate.truth]);
    put(subject, "Not the prediction: a simpler model, which can lose patches, gives ", truth, " ");
  });
  store.watch(["work", "map", "experimenting", "deleted"], ({ deleted }) => {
    if (!curves.random) return;
    reset.disabled = !deleted;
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
