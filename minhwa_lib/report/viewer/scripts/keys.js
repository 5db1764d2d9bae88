// The keyboard, and the sheet that explains it. A row is its keys, what they do, and an action that is given the
// position of the key that was pressed. A row with no action only explains.

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const KEY_CAPS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓" };
const PUNCTUATION = {
  BracketLeft: "[", BracketRight: "]", Comma: ",", Period: ".", Minus: "-", Equal: "+", Slash: "/",
};

/** A key by its Latin name. Under a Korean layout, the key marked Y says "ㅛ" or "Process". */
function latinKey({ key, code, shiftKey }) {
  if (key in DIRECTIONS) return shiftKey ? `Shift+${key}` : key;
  if (key === "=") return "+";
  if (/^[ -~]$/.test(key)) return key.toLowerCase();
  if (key.length > 1 && key !== "Process") return key;
  if (code === "Slash" && shiftKey) return "?";
  return PUNCTUATION[code] ?? code.replace(/^(Key|Digit)/, "").toLowerCase();
}

/** Whether the element in focus has its own use for a key. */
function takesKey(target, key) {
  if (target.matches("select, textarea, input:not([type=range]), [contenteditable]")) return true;
  return target.matches("input") ? key in DIRECTIONS : target.matches("button, a, summary") && key === "Enter";
}

/** `rowsNow` gives the rows that apply. Returns the sheet, and the listener for keys pressed outside the viewer. */
function keyboard({ store, root }, rowsNow) {
  function onKey(event) {
    const [target] = event.composedPath();
    if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
    if (takesKey(target, event.key)) {
      if (event.key === "Escape" && !event.isComposing && root.contains(target)) root.focus({ preventScroll: true });
      return;
    }
    const pressed = latinKey(event);
    const rows = rowsNow().filter(([keys, , action]) => action && keys.includes(pressed));
    for (const [keys, , action] of rows) action(keys.indexOf(pressed), event);
    if (!rows.length) return;
    event.preventDefault();
    event.stopPropagation();
  }

  root.addEventListener("keydown", (event) => {
    onKey(event);
    // The book and JupyterLab have their own uses for plain keys.
    if (!event.ctrlKey && !event.metaKey && !event.altKey) event.stopPropagation();
  });

  // A control that vanishes would take the focus, and so the keys, out of the viewer with it.
  root.addEventListener("focusout", ({ target, relatedTarget }) => {
    if (relatedTarget) return;
    queueMicrotask(() => {
      if (!target.offsetParent || target.disabled) root.focus({ preventScroll: true });
    });
  });

  const cap = (key) => el("kbd", {}, KEY_CAPS[key] ?? heading(key));
  const line = ([keys, meaning]) => meaning && [el("dt", {}, keys.map(cap)), el("dd", {}, meaning)];
  const sheet = el(".shortcuts");
  store.watch(["help", "tab"], ({ help }) => {
    sheet.hidden = !help;
    if (help) put(sheet, el("h3", {}, "Keys"), el("dl", {}, rowsNow().map(line)));
  });
  return { sheet, onKey };
}

/** An action that holding its key down must not repeat. */
const once = (action) => (position, event) => event.repeat || action(position);
