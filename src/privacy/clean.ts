/** Makes a draft's text fit to store: scrubbed first, then bounded, so that a cut never hides a secret's shape. */
import type { Call, Draft } from "../core/event.ts";
import { stripFrames } from "../core/frame.ts";
import { clip, digestOf, headAndTail } from "../core/text.ts";
import { learnOffered, learnSecrets, redactRepeats } from "./repeats.ts";
import { exposesCredentials, isCredentialFile } from "./scrub/credential-files.ts";
import { withoutPrivateSpans } from "./scrub/private.ts";
import { scrub } from "./scrub/scrub.ts";
import type { Secrecy } from "./secrecy.ts";

const SAID_CHARS = 24_000;
const OUTPUT_CHARS = 8_000;
const INPUT_CHARS = 6_000;
const LABEL_CHARS = 500;
const MAX_FILES = 100;
const SCRUBBED_CHARS = 512_000;

const WITHHELD = "[credentials withheld]";

function withoutBinary(text: string): string {
  // Output with a few NULs is text, as from `find -print0`; a dump of bytes is dense with what did not decode.
  // biome-ignore lint/suspicious/noControlCharactersInRegex: control characters are what it looks for
  const odd = /[\0-\x08\x0e-\x1a\x1c-\x1f\ufffd]/g;
  const sample = text.slice(0, 2000);
  if ((sample.match(odd)?.length ?? 0) > 8 + sample.length / 10) return `[${text.length} characters of binary data]`;
  const plain = text.includes("\x1b") ? Bun.stripANSI(text) : text;
  return plain.replace(/\r\n?|\0/g, "\n");
}

/** Long unbroken runs of base64, as in a data URL, and its wrapped form. */
function withoutEncoded(text: string): string {
  const isEncoded = (run: string): boolean => /[a-z]/.test(run) && /[A-Z]/.test(run) && /\d/.test(run);
  return text.replace(/(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{60,}=*\n?)+/g, (run) =>
    run.length >= 400 && isEncoded(run) ? `[base64 data]${run.endsWith("\n") ? "\n" : ""}` : run,
  );
}

/**
 * Of a huge text only the two ends are scrubbed, which keeps a hook within its deadline. Each is so much longer than
 * what is kept of it that no secret can reach from the cut to there. Private spans can, so they go first.
 */
function endsOf(text: string): string {
  return text.length <= SCRUBBED_CHARS ? text : headAndTail(withoutPrivateSpans(text), SCRUBBED_CHARS);
}

function scrubbed(text: string, secrecy: Secrecy, credentials?: boolean): string {
  if (!text) return text;
  const raw = endsOf(stripFrames(withoutBinary(text)));
  const safe = scrub(raw);
  learnSecrets(secrecy, raw, safe, credentials);
  return safe;
}

function tidy(text: string, maxChars: number, secrecy: Secrecy): string {
  if (!text) return text;
  const whole = scrubbed(text, secrecy);
  // Looking up every word is slow, so that is done to little more than what is kept.
  const ends = whole.length > 2 * maxChars ? whole.slice(0, maxChars) + whole.slice(-maxChars) : whole;
  const safe = redactRepeats(secrecy, ends);
  const kept = headAndTail(safe, maxChars, Math.max(0, text.length - SCRUBBED_CHARS) + whole.length - ends.length);
  // A cut can leave what looks like a secret, which the import of an export would then change.
  return withoutEncoded(kept === safe ? kept : scrub(kept)).toWellFormed();
}

/** The diff with the lines of credential files taken out. Their names stay. */
function withoutCredentialEdits(diff: string): string {
  return diff
    .split(/^(?=\*\*\* )/m)
    .map((section) => {
      const header = section.split("\n", 1)[0] ?? "";
      return isCredentialFile(header.slice(4)) ? `${header}\n ${WITHHELD}\n` : section;
    })
    .join("");
}

function cleanCall(call: Call, output: string, secrecy: Secrecy): Pick<Draft, "call" | "text"> {
  const secretFile = call.files.some(isCredentialFile);
  const withheld = secretFile || (call.action === "run" && exposesCredentials(call.input));
  // What is not stored is still read for secrets, which the agent may repeat.
  scrubbed(call.unkept?.content ?? "", secrecy, secretFile);
  if (withheld) scrubbed(output, secrecy, true);
  if (secretFile) scrubbed(call.input.replace(/^[+-]/gm, ""), secrecy);
  // As in `sed -i 's/^MAPS=.*/MAPS=…/' .env`.
  if (withheld && call.action === "run")
    learnOffered(secrecy, call.input.match(/(?<=[A-Z]=["']?)[\w+-]+/g)?.join(" ") ?? "");
  const given = call.action === "edit" && secretFile ? withoutCredentialEdits(call.input) : call.input;
  const input = secretFile && call.action === "other" ? WITHHELD : tidy(given, INPUT_CHARS, secrecy);
  const label = (text: string): string => clip(redactRepeats(secrecy, scrub(text)), LABEL_CHARS);
  return {
    text: withheld && output ? WITHHELD : tidy(output, call.action === "delegate" ? SAID_CHARS : OUTPUT_CHARS, secrecy),
    call: {
      ...call,
      tool: label(call.tool),
      input,
      files: call.files.slice(0, MAX_FILES).map(label),
      purpose: call.purpose && label(call.purpose),
      unkept: undefined,
    },
  };
}

function cleanSaid(raw: string, secrecy: Secrecy): Pick<Draft, "text" | "digest"> {
  const digest = (secrecy.words ?? secrecy.turnWords) && digestOf(tidy(raw, SAID_CHARS, {}).trim());
  return { text: tidy(raw, SAID_CHARS, secrecy).trim(), digest };
}

export function clean(draft: Draft, secrecy: Secrecy): Draft {
  const content = draft.call ? cleanCall(draft.call, draft.text, secrecy) : cleanSaid(draft.text, secrecy);
  // The place holds the remote, without the password that its URL may have.
  return { ...draft, ...content, remote: undefined };
}
