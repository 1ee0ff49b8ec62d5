/** `mem hook <host> <Event>`. It exits 0 whatever happens, and prints only what the host accepts. */
import { constants, fstatSync, openSync, readSync, type Stats, writeSync } from "node:fs";
import { runHook } from "../capture/hook.ts";
import { attempt, MemError } from "../core/errors.ts";
import { decode } from "../core/files.ts";
import { parseObject } from "../core/lines.ts";
import { loadHost } from "../hosts/hosts.ts";
import { log } from "../log/log.ts";

/** The slowest payloads of this size, such as deeply nested brackets, already take over a second. */
const PAYLOAD_BYTES = 16 << 20;
/** How long a payload may take to arrive, which leaves time to store it within the hook's two seconds. */
const STDIN_WAIT_MS = 1600;
const FIRST_READ_BYTES = 64 << 10;
const EARLY_CHUNKS = 5;
const CLOSING_BRACE = 0x7d;

/**
 * Reads what is already on stdin, which spares a hook the millisecond that starting a stream takes. This does not work
 * for a socket, and works for a pipe only on Linux.
 */
function readAvailable(stdin: Stats): Uint8Array {
  const buffer = Buffer.allocUnsafe(FIRST_READ_BYTES);
  const readable = stdin.isFile() ? stdin.size <= FIRST_READ_BYTES : stdin.isFIFO() && process.platform === "linux";
  const open = (): number => (stdin.isFile() ? 0 : openSync("/dev/stdin", constants.O_RDONLY | constants.O_NONBLOCK));
  // The read throws when nothing has arrived yet.
  return buffer.subarray(0, (readable && attempt(() => readSync(open(), buffer))) || 0);
}

/** Returns as soon as the JSON object is complete, so that a host which leaves the pipe open causes no wait. */
async function readPayload(): Promise<Record<string, unknown> | undefined> {
  const stdin = fstatSync(0);
  if (stdin.isCharacterDevice()) return undefined;
  const waiting = readAvailable(stdin);
  const whole = waiting.subarray(-3).includes(CLOSING_BRACE) && parseObject(decode(waiting));
  if (whole) return whole;
  const reader = Bun.stdin.stream().getReader();
  const deadline = performance.now() + STDIN_WAIT_MS;
  setTimeout(() => reader.cancel(), STDIN_WAIT_MS + 5);
  const chunks = [waiting];
  let bytes = waiting.length;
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
