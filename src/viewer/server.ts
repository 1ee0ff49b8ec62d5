/**
 * The viewer's server, on loopback. The page needs the secret in its URL, and a call needs it in a header.
 * The secret is not in a cookie, because a browser would send that to every other port on this machine too.
 */
import { randomBytes, timingSafeEqual } from "node:crypto";
import { errorCode, errorMessage, MemError } from "../core/errors.ts";
import { log } from "../log/log.ts";
import type { Viewer } from "./calls/call.ts";
import * as curate from "./calls/curate.ts";
import * as reading from "./calls/reading.ts";
import * as status from "./calls/status.ts";
import { DOCUMENT, POLICY } from "./document.ts";

/** Each is `POST /api/<name>`. The page takes its types from here. */
export const CALLS = { ...curate, ...reading, ...status };

const LOOPBACK = "127.0.0.1";
const SECRET_BYTES = 24;
const BODY_BYTES = 1024 * 1024;

const HEADERS = {
  "Cache-Control": "no-store",
  "Content-Security-Policy": POLICY,
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
};

function reply(status: number, body: string, type = "text/plain"): Response {
  return new Response(body, { status, headers: { ...HEADERS, "Content-Type": `${type}; charset=utf-8` } });
}

function isSecret(given: string | null | undefined, secret: string): boolean {
  const [a, b] = [Buffer.from(given ?? ""), Buffer.from(secret)];
  return a.length === b.length && timingSafeEqual(a, b);
}

/** A foreign `Host` means DNS rebinding, and a foreign `Origin` means that some other page is calling. */
function isFromOwnPage({ headers }: Request, port: number | undefined): boolean {
  const [host, origin] = [headers.get("Host"), headers.get("Origin")];
  const hosts = [LOOPBACK, "localhost"].map((name) => new URL(`http://${name}:${port}`).host);
  return hosts.includes(host ?? "") && (origin === null || origin === `http://${host}`);
}

async function answer(name: string, request: Request, viewer: Viewer): Promise<Response> {
  if (!Object.hasOwn(CALLS, name)) return reply(404, `there is no call "${name}"`);
  try {
    const result = await CALLS[name as keyof typeof CALLS].run(await request.text(), viewer);
    return reply(200, JSON.stringify(result ?? null), "application/json");
  } catch (error) {
    if (!(error instanceof MemError)) log("error", "view", error);
    return reply(error instanceof MemError ? 400 : 500, errorMessage(error));
  }
}

async function route(request: Request, port: number | undefined, secret: string, viewer: Viewer): Promise<Response> {
  if (!isFromOwnPage(request, port)) return reply(403, "The viewer answers only its own page.");
  const { pathname, searchParams } = new URL(request.url);
  const call = /^\/api\/(.*)/.exec(pathname)?.[1];
  const given = call === undefined ? searchParams.get("key") : request.headers.get("X-Mem-Key");
  if (!isSecret(given, secret)) return reply(403, "Open the whole address that `mem view` printed, with its key.");
  if (call === undefined && ["GET", "HEAD"].includes(request.method)) return reply(200, DOCUMENT, "text/html");
  if (call !== undefined && request.method === "POST") return answer(call, request, viewer);
  return reply(405, "The page is read with GET, and calls are made with POST.");
}

/** Serves until the process ends, and returns the page's URL. Port 0 takes a free one. */
export function serve(port: number, viewer: Viewer): string {
  const secret = randomBytes(SECRET_BYTES).toString("hex");
  try {
    const server = Bun.serve({
      hostname: LOOPBACK,
      port,
      development: false,
      // Without this, Bun lets a second viewer share the port, and each gets half of the other's requests.
      reusePort: false,
      maxRequestBodySize: BODY_BYTES,
      // No time limit, because forgetting waits for a running drain.
      idleTimeout: 0,
      fetch: (request, { port: bound }) => route(request, bound, secret, viewer),
    });
    return `http://${LOOPBACK}:${server.port}/?key=${secret}`;
  } catch (cause) {
    const reason = errorCode(cause) === "EADDRINUSE" ? "it is in use" : errorMessage(cause);
    throw new MemError(`cannot listen on port ${port}: ${reason}. Without --port, a free one is taken`, { cause });
  }
}
