// Calls to the server. Each failure becomes an Error with a message for people.

async function send(path, body, signal) {
  const request = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, { ...request, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is stoicgen serve still running?");
  });
  if (!response.ok) throw new Error((await response.json().catch(() => ({}))).error ?? response.statusText);
  return response;
}

export const ask = async (path, body) => (await send(path, body)).json();

export async function* rounds(body, signal) {
  const reader = (await send("generate", body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (unfinished + piece.value).split("\n");
    unfinished = lines.pop();
    for (const round of lines.map((line) => JSON.parse(line))) {
      signal.throwIfAborted();
      if (round.error) throw new Error(round.error);
      yield round;
    }
  }
}
