/** `mem hook <host> <Event>`. It exits 0 whatever happens, and prints only what the host accepts. */
import { fstatSync, writeSync } from "node:fs";
import { runHook } from "../capture/hook.ts";
import { MemError } from "../core/errors.ts";
import { decode } from "../core/files.ts";
import { parseObject } from "../core/lines.ts";
import { loadHost } from "../hosts/hosts.ts";
import { log } from "../log/log.ts";

/** The costliest payloads of this size, such as brackets nested throughout, take over a second. */
const PAYLOAD_BYTES = 16 << 20;
/** How long a payload may take to arrive, which leaves time to store it within the hook's two seconds. */
const STDIN_WAIT_MS = 1600;
const EARLY_CHUNKS = 4;
const CLOSING_BRACE = 0x7d;

/** Returns as soon as the object is whole, so that a pipe left open costs nothing. */
async function readPayload(): Promise<Record<string, unknown> | undefined> {
  if (fstatSync(0).isCharacterDevice()) return undefined;
  const reader = Bun.stdin.stream().getReader();
  const deadline = performance.now() + STDIN_WAIT_MS;
  setTimeout(() => reader.cancel(), STDIN_WAIT_MS + 5);
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    bytes += read.value.length;
    if (bytes > PAYLOAD_BYTES) continue;
    const mayBeWhole = chunks.push(read.value) <= EARLY_CHUNKS && read.value.subarray(-3).includes(CLOSING_BRACE);
    const payload = mayBeWhole && parseObject(decode(Buffer.concat(chunks)));
    if (payload) return payload;
  }
  if (bytes > PAYLOAD_BYTES) throw new MemError(`a payload of ${bytes} bytes is over the limit of ${PAYLOAD_BYTES}`);
  const text = decode(Buffer.concat(chunks));
  const payload = parseObject(text);
  if (!payload && performance.now() > deadline)
    log("error", "hook", `no whole payload arrived within ${STDIN_WAIT_MS} ms, so its event was not recorded`);
  // The parser's own message would quote the payload, which has not been scrubbed.
  if (!payload && text.trim()) throw new MemError(`the payload is not a JSON object (${text.length} characters)`);
  return payload;
}

export async function hook(hostName = "", event = ""): Promise<void> {
  try {
    const [host, payload] = await Promise.all([loadHost(hostName), readPayload()]);
    const delivery = host.read(event, payload);
    if (!delivery && !payload) log("warn", `hook ${hostName} ${event}`, "there was no payload on stdin");
    const output = delivery?.render(await runHook(delivery));
    if (output) writeSync(1, output);
  } catch (error) {
    log("error", `hook ${hostName} ${event}`, error);
  }
  process.exit(0);
}
