/** A session's screenshots, for `observeImages`. They are read from the host's transcript, and never stored. */
import { errorMessage } from "../../core/errors.ts";
import { hashParts } from "../../core/text.ts";
import { readJsonRows } from "../../hosts/transcripts/files.ts";
import { log } from "../../log/log.ts";
import type { Session } from "../../store/sessions.ts";
import type { StoredEvent } from "../../store/turns.ts";
import type { Entry } from "./digest.ts";
import type { Image } from "./providers/provider.ts";

const MAX_IMAGES = 4;
/** Under the 5 MB that Anthropic takes, which is the lowest limit among the providers. */
const MAX_BASE64_CHARS = 4_000_000;
const MAX_DEPTH = 8;
/** A hook and a transcript stamp one prompt at slightly different moments. */
const SAME_PROMPT_MS = 3000;
const DATA_URL = /^data:(image\/(?:png|jpeg|gif|webp));base64,([\w+/=]+)$/;

/** Claude Code's and Codex's image blocks, each with the id of the call whose result holds it. */
function* findImages(value: unknown, depth: number, call?: unknown): Generator<Image & { call: unknown }> {
  if (typeof value !== "object" || !value || depth > MAX_DEPTH) return;
  const block = value as Record<string, unknown>;
  const url = block.type === "base64" ? `data:${block.media_type};base64,${block.data}` : block.image_url;
  const [, media_type, data] = (typeof url === "string" && url.length < MAX_BASE64_CHARS && DATA_URL.exec(url)) || [];
  if (media_type && data) yield { media_type, data, call };
  for (const inner of Object.values(block))
    yield* findImages(inner, depth + 1, block.tool_use_id ?? block.call_id ?? call);
}

/** The last image of each of the last events that have one. A call that was not admitted has no event, so none is sent. */
export function readScreenshots({ transcript, host, ref }: Session, events: StoredEvent[]): Entry[] {
  const images = new Map<StoredEvent, Image>();
  try {
    for (const { row } of transcript ? readJsonRows(transcript) : []) {
      const time = Date.parse(String(row?.timestamp));
      for (const { call, ...image } of findImages(row?.message ?? row?.payload, 0)) {
        const event = call
          ? events.find(({ key }) => key === hashParts(host, ref, "call", String(call)))
          : events.find((each) => each.kind === "prompt" && Math.abs(each.time - time) <= SAME_PROMPT_MS);
        if (event) images.set(event, image);
        if (images.size > MAX_IMAGES) images.delete(images.keys().next().value as StoredEvent);
      }
    }
  } catch (error) {
    // A transcript that is gone or damaged must not hold up the text.
    log("info", "observer", `no images from ${transcript}: ${errorMessage(error)}`);
  }
  return [...images].map(([event, image], index) => ({ event, image, text: `screenshot ${index + 1}` }));
}
