document.querySelectorAll(".painter-map:not([data-ready])").forEach((root) => {
  root.dataset.ready = "";
  const all = (selector, within = root) => [...within.querySelectorAll(selector)];
  const works = all(".works i").map((record) => record.dataset);
  const [maps, methods, painters] = [".maps svg", ".methods button", ".painters button"].map((each) => all(each));
  const peek = root.querySelector(".peek");
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const REACH = 24;
  let chosen = null;

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const place = (dot) => [dot.cx.baseVal.value, dot.cy.baseVal.value];

  const workOf = (dot) => works[all("circle", dot.parentNode).indexOf(dot)];

  function openChosen() {
    const id = chosen && workOf(chosen).id; // which a withheld work lacks
    if (id) location.href = `explorer.html#${new URLSearchParams({ id })}`;
  }

  function choose(dot) {
    if (dot === chosen) return;
    chosen?.classList.remove("chosen");
    chosen = dot;
    peek.replaceChildren();
    root.classList.toggle("opens", Boolean(dot && workOf(dot).id));
    if (!dot) return;
    dot.classList.add("chosen");
    const { painter, title, caption, picture } = workOf(dot);
    if (picture) peek.append(element("img", { src: `data:image/webp;base64,${picture}`, alt: caption }));
    peek.append(element("b", { textContent: painter }));
    for (const textContent of [title, dot.dataset.note]) if (textContent) peek.append(element("span", { textContent }));
    const { width, height } = dot.parentNode.viewBox.baseVal;
    const [x, y] = [place(dot)[0] / width, place(dot)[1] / height];
    peek.style.left = `${100 * x}%`;
    peek.style.top = `${100 * y}%`;
    peek.style.transform = `translate(${x > 0.5 ? "calc(-100% - 14px)" : "14px"}, ${-100 * y}%)`;
  }

  // The unfaded dot at the least cost, which is a function of its offset from a point.
  function nearest(map, [x, y], cost, least = Infinity) {
    let found = null;
    for (const dot of all("circle:not(.faded)", map)) {
      const value = cost(place(dot)[0] - x, place(dot)[1] - y);
      if (value < least) [found, least] = [dot, value];
    }
    return found;
  }

  for (const map of maps) {
    const { width, height } = map.viewBox.baseVal;
    const enter = () => choose(chosen ?? nearest(map, [width / 2, height / 2], Math.hypot));
    let wasShown = false;
    function point(event) {
      const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(map.getScreenCTM().inverse());
      choose(nearest(map, [x, y], Math.hypot, REACH));
    }
    map.onpointermove = point;
    map.onpointerdown = (event) => {
      const before = chosen;
      point(event);
      wasShown = before === chosen; // a finger cannot hover, so its first tap only shows the work
    };
    map.onclick = () => wasShown && openChosen();
    map.onpointerleave = (event) => event.pointerType === "mouse" && choose(null);
    map.onfocus = () => map.matches(":focus-visible") && enter();
    map.onblur = () => choose(null);
    map.onkeydown = (event) => {
      if (event.key === "Escape") choose(null);
      if (event.key === "Enter") openChosen();
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      event.stopPropagation(); // the book turns the page on an arrow key
      const [right, down] = ARROWS[event.key];
      const ahead = (x, y) => (x * right + y * down > 0 ? Math.hypot(x, y) + Math.abs(x * down + y * right) : Infinity);
      chosen ? choose(nearest(map, place(chosen), ahead) ?? chosen) : enter();
    };
  }

  function show(shown) {
    choose(null);
    maps.forEach((map, position) => map.classList.toggle("away", position !== shown));
    methods.forEach((button, position) => button.setAttribute("aria-pressed", position === shown));
  }
  methods.forEach((button, position) => (button.onclick = () => show(position)));
  show(0);

  for (const button of painters) {
    button.onclick = () => {
      const only = button.getAttribute("aria-pressed") === "true" ? null : button;
      painters.forEach((each) => each.setAttribute("aria-pressed", each === only));
      for (const map of maps) {
        all("circle", map).forEach((dot, position) =>
          dot.classList.toggle("faded", only !== null && works[position].painter !== only.textContent),
        );
      }
    };
  }
});
