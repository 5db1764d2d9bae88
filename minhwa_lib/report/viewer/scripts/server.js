// The home at the desk: files and answers come from the local server.

const IS_IT_RUNNING = "Is “minhwa desk” still running? If you start it again, open the address that it prints.";

const withArguments = (path, given) => `${path}?${new URLSearchParams({ arguments: JSON.stringify(given) })}`;

async function post(action, given, payload) {
  const address = payload ? withArguments(`api/${action}`, given) : `api/${action}`;
  const headers = { "Content-Type": payload ? "application/octet-stream" : "application/json" };
  let response, body;
  try {
    response = await fetch(address, { method: "POST", headers, body: payload ?? JSON.stringify(given) });
    body = await response.blob();
  } catch {
    throw new Error(`The desk does not answer. ${IS_IT_RUNNING}`);
  }
  if (response.ok) return body;
  const refusal = body.type.includes("json") && JSON.parse(await body.text()).error;
  throw new Error(refusal || `The desk answered with error ${response.status}. ${IS_IT_RUNNING}`);
}

const served = {
  bytes: post,
  call: async (...request) => JSON.parse(await (await post(...request)).text()),
  image: async (action, given) => withArguments(`image/${action}`, given),
};

async function openDesk() {
  await document.fonts.load("1em Korean", "가"); // Chromium would keep the empty boxes of any text laid out sooner
  const viewer = await openPage({ ...filesBeside(IS_IT_RUNNING), desk: served });
  addEventListener("beforeunload", (event) => viewer?.store.state.saving && event.preventDefault());
}
openDesk();
