/** A mock server on a free loopback port, until it is disposed of. It waits for as long as a script takes. */
export function loopback(fetch) {
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, idleTimeout: 0, fetch });
  return { url: server.url.origin, [Symbol.dispose]: () => void server.stop(true) };
}

/** Server-sent events, each named after its `type`. */
export function typedEvents(events, headers = {}) {
  const body = events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return new Response(body, { headers: { "content-type": "text/event-stream", ...headers } });
}
