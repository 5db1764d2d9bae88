// The bar that says what went wrong. A message stays until it is closed, or its own `topic` succeeds.

function messageBar() {
  const node = el(".alerts", { role: "alert" });
  const shown = new Map();

  function settle(topic) {
    shown.get(topic)?.remove();
    shown.delete(topic);
  }

  function fail(topic, text, retry) {
    function again() {
      settle(topic);
      retry();
    }
    const close = iconButton("close", "Close this message", () => settle(topic));
    const line = el("p.alert", {}, el("span", {}, text), retry && keyedButton("", "Try again", "", again), close);
    settle(topic);
    shown.set(topic, node.appendChild(line));
  }

  /** Run an async task. If it fails, say why and offer to run it again. */
  async function attempt(topic, task) {
    try {
      await task();
      settle(topic);
    } catch (error) {
      fail(topic, error.message, () => attempt(topic, task));
    }
  }
  return { node, fail, settle, attempt };
}
