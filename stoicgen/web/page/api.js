// Calls to the server. Each failure becomes an Error with a message for people.

function unreachable() {
  throw new Error("The server does not answer. Is stoicgen serve still running?");
}

async function send(path, body, signal) {
  const request = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, { ...request, signal }).catch(unreachable);
  if (response.ok) return response;
  const { error = "The server failed. Its terminal says why." } = await response.json().catch(() => ({}));
  throw new Error(error);
}

export const ask = async (path, body, signal) => (await send(path, body, signal)).json().catch(unreachable);

/** As many rounds as were asked for, or an Error after those that came. */
export async function* rounds(body, signal) {
  const reader = (await send("generate", body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let missing = body.sentences; missing > 0; ) {
    const { done, value } = await reader.read().catch(unreachable);
    if (done) unreachable();
    const lines = (unfinished + value).split("\n");
    unfinished = lines.pop();
    for (const round of lines.map((line) => JSON.parse(line))) {
      signal.throwIfAborted();
      if (round.error) throw new Error(round.error);
      missing -= 1;
      yield round;
    }
  }
}

/** What is loaded, and the server's limits. Filled in at the start. */
export const models = {};
