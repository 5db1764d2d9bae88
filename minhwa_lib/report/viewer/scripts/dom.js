// Making elements. Text only ever enters the page as text nodes and attribute values.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value === true ? "" : value);
  }
  return put(node, children);
}

function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

/** `el("p.note", {title: "…"}, "text", child)`. Children that are false or empty are left out. */
function el(selector = "", attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  return fill(document.createElement(tag || "div"), { class: classes.join(" ") || false, ...attributes }, children);
}

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const ICONS = {
  previous: "M10 3 5 8l5 5",
  next: "m6 3 5 5-5 5",
  plus: "M3 8h10M8 3v10",
  minus: "M3 8h10",
  fit: "M4.5 2.5h7v11h-7z",
  wall: "M2.5 2.5h4v4h-4zM9.5 2.5h4v4h-4zM2.5 9.5h4v4h-4zM9.5 9.5h4v4h-4z",
  screen: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  draw: "M2.5 5V2.5H5M7 2.5h2M11 2.5h2.5V5M2.5 7v2M2.5 11v2.5H5M11.5 8.5v6M8.5 11.5h6",
  undo: "M5.5 3 2.5 6l3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H7",
  close: "m4 4 8 8M12 4l-8 8",
  export: "M8 2.5v8M5 7.5l3 3 3-3M2.5 11v2.5h11V11",
  help: "M5.5 5.5a2.5 2.5 0 1 1 3.7 2.2C8.4 8.2 8 8.7 8 10M8 12.7v.3",
};

function iconButton(icon, title, onclick, label) {
  const drawing = svg("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: ICONS[icon] }));
  return el(`button.icon.${icon}`, { title, "aria-label": title, onclick }, drawing, label);
}

function slider(store, key, label, most) {
  const oninput = () => store.set({ [key]: input.valueAsNumber });
  const input = el("input", { type: "range", min: 0, max: most, "aria-label": label, oninput });
  store.watch([key], (state) => {
    input.value = state[key];
    input.style.setProperty("--filled", `${(100 * state[key]) / most}%`);
  });
  return input;
}

/** A button that switches one part of the state on and off. */
function toggle(store, key, button) {
  button.addEventListener("click", () => store.set({ [key]: !store.state[key] }));
  store.watch([key], (state) => button.setAttribute("aria-pressed", state[key]));
  return button;
}

/** A button that shows the key which also presses it. */
const keyedButton = (selector, text, key, onclick) =>
  el(`button.action${selector}`, { type: "button", onclick }, el("span", {}, text), key && el("kbd", {}, key));

/** A form of one text box. Enter submits it, but not the Enter that ends the composing of a Hangul syllable. */
function wordForm(selector, label, submit, ...after) {
  const suggestions = el("datalist", { id: `list-${Math.random()}` });
  const named = { placeholder: label, "aria-label": label };
  const input = el("input.text", { ...named, list: suggestions.id, autocomplete: "off" });
  function onsubmit(event) {
    event.preventDefault();
    submit(input.value.normalize("NFC").trim());
  }
  const suggest = (words) => put(suggestions, words.map((value) => el("option", { value })));
  return { node: el(`form${selector}`, { onsubmit }, input, suggestions, after), input, suggest };
}

/** An image from the promise of its address. It tells of either kind of failure by an `error` event. */
function picture(address, attributes = {}) {
  const image = el("img", { alt: "", draggable: "false", ...attributes });
  address.then((found) => (image.src = found), () => image.dispatchEvent(new Event("error")));
  return image;
}

/** Wrap an async function so that an answer, or a failure, is dropped once a later call has been made. */
function latestOnly(ask) {
  let calls = 0;
  return (...given) => {
    const call = ++calls;
    return new Promise((resolve, reject) => {
      ask(...given).then((answer) => call === calls && resolve(answer), (error) => call === calls && reject(error));
    });
  };
}

const thumbnail = (source, card) => picture(source.image(`thumbnails/${card.number}.jpg`));
const titleOf = (card) => card.name || card.id;
const bylineOf = ({ artist, label, era, source }) => [artist, label, era, source].filter(Boolean).join(" · ");
const isDisputed = (card) => Boolean(card.predicted) && card.predicted !== card.label;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const figure = (number) => number.toLocaleString("en");
const counted = (number, one, many = `${one}s`) => `${figure(number)} ${number === 1 ? one : many}`;
const heading = (name) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));
const bar = (share) => el("span.bar", {}, el("i", { style: `width:${100 * share}%` }));
