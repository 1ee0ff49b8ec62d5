/** `mem hook <host> <Event>`. It exits 0 whatever happens, and prints only what the host accepts. */
import { fstatSync, writeSync } from "node:fs";
import { runHook } from "../capture/hook.ts";
import { MemError } from "../core/errors.ts";
import { decode } from "../core/files.ts";
import { parseObject } from "../core/lines.ts";
import { log } from "../core/log.ts";
import { loadHost } from "../hosts/hosts.ts";

const PAYLOAD_BYTES = 32 << 20;
/** A host that leaves the pipe open gets what it has sent by then. */
const STDIN_WAIT_MS = 1000;

async function readStdin(): Promise<string> {
  if (fstatSync(0).isCharacterDevice()) return "";
  const reader = Bun.stdin.stream().getReader();
  const timer = setTimeout(() => reader.cancel(), STDIN_WAIT_MS);
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    bytes += read.value.length;
    if (bytes <= PAYLOAD_BYTES) chunks.push(read.value);
  }
  clearTimeout(timer);
  if (bytes > PAYLOAD_BYTES) throw new MemError(`a payload of ${bytes} bytes is over the limit of ${PAYLOAD_BYTES}`);
  return decode(Buffer.concat(chunks));
}

export async function hook(hostName = "", event = ""): Promise<void> {
  try {
    const [host, text] = await Promise.all([loadHost(hostName), readStdin()]);
    const payload = parseObject(text);
    const empty = !payload && !text.trim();
    // The parser's own message would quote the payload, which has not been scrubbed.
    if (!payload && !empty) throw new MemError(`the payload is not a JSON object (${text.length} characters)`);
    const delivery = host.read(event, payload);
    if (!delivery && empty) log("warn", `hook ${hostName} ${event}`, "there was no payload on stdin");
    const output = delivery?.render(await runHook(delivery));
    if (output) writeSync(1, output);
  } catch (error) {
    log("error", `hook ${hostName} ${event}`, error);
  }
  process.exit(0);
}
