// The server. A refusal becomes an Error with the server's own words.

async function send(route, body, signal) {
  const raw = body instanceof Blob;
  const request = {
    method: "POST",
    body: raw ? body : JSON.stringify(body),
    headers: { "content-type": raw ? "application/octet-stream" : "application/json" },
  };
  const response = await fetch(`api/${route}`, { ...(body && request), signal }).catch((error) => {
    throw signal?.aborted
      ? error
      : new Error("the server doesn't answer; is `uncipher serve` still running? Your work is kept");
  });
  if (!response.ok)
    throw new Error((await response.json().catch(() => ({}))).error ?? `the server failed (${response.status})`);
  return response;
}

export const ask = async (route, body, signal) => (await send(route, body, signal)).json();

// Each line of a search: its progress, its reading so far, and at last its result.
export async function* search(body, signal) {
  const reader = (await send("solve", body, signal)).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let held = ""; ;) {
    const { value, done } = await reader.read().catch((error) => {
      if (signal.aborted) throw error;
      return { done: true };
    });
    if (done) throw new Error("the search was cut off; is `uncipher serve` still running? Your work is kept");
    const lines = (held + value).split("\n");
    held = lines.pop();
    for (const line of lines.map((text) => JSON.parse(text))) {
      if (line.error) throw new Error(line.error);
      yield line;
      if (line.done) return;
    }
  }
}

// A function that keeps only its newest request going. An overtaken one never returns.
export function newest(route) {
  let controller;
  return (body) => {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    return ask(route, body, signal).catch((error) => (signal.aborted ? new Promise(() => {}) : Promise.reject(error)));
  };
}
