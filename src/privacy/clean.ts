/** Makes a draft's text fit to store. It scrubs before it shortens, since a cut secret might not be recognised. */
import type { Call, Draft } from "../core/event.ts";
import { stripFrames } from "../core/frame.ts";
import { clip, hashParts, headAndTail } from "../core/text.ts";
import type { Marks } from "./marks.ts";
import { learnBareSecrets, learnSecrets, redactRepeats } from "./repeats.ts";
import { exposesCredentials, printedNamedSecret } from "./scrub/credential-commands.ts";
import { isCredentialFile } from "./scrub/credential-files.ts";
import { withoutPrivateSpans } from "./scrub/private.ts";
import { scrub, scrubAndReport } from "./scrub/scrub.ts";

const MESSAGE_CHARS = 24_000;
const OUTPUT_CHARS = 8_000;
const INPUT_CHARS = 6_000;
const LABEL_CHARS = 500;
const MAX_FILES = 100;
const MAX_QUOTED_PARTS = 10_000;
const SCRUBBED_CHARS = 512_000;

const WITHHELD = "[credentials withheld]";
/** Hosts report what an interactive shell printed but not what was typed into it, so its output is withheld. */
const INTERACTIVE_SHELL = /^(?:[\w/]+\/)?(?:ba|z|fi)?sh(?: -[\w-]+)*$/;

/** Plain text with `\n` line ends and no colour codes, or a note in place of binary data. */
function toPlainText(text: string): string {
  // Binary data is dense with unprintable characters. Text may have a few, such as the NULs of `find -print0`.
  // biome-ignore lint/suspicious/noControlCharactersInRegex: control characters are what it looks for
  const unprintable = /[\0-\x08\x0e-\x1a\x1c-\x1f\ufffd]/g;
  const sample = text.slice(0, 2000);
  const isBinary = (sample.match(unprintable)?.length ?? 0) > 8 + sample.length / 10;
  if (isBinary) return `[${text.length} characters of binary data]`;
  const plain = text.includes("\x1b") ? Bun.stripANSI(text) : text;
  return plain.replace(/\r\n?|\0/g, "\n");
}

/** Replaces long runs of base64 with a note, whether unbroken, as in a data URL, or wrapped over lines. */
function withoutBase64(text: string): string {
  const isEncoded = (run: string): boolean => /[a-z]/.test(run) && /[A-Z]/.test(run) && /\d/.test(run);
  return text.replace(/(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{60,}=*\n?)+/g, (run) =>
    run.length >= 400 && isEncoded(run) ? `[base64 data]${run.endsWith("\n") ? "\n" : ""}` : run,
  );
}

/** Scrubs a text, and learns its secrets so that a repeat of one is known. */
function scrubAndLearn(text: string, marks: Marks): string {
  if (!text) return text;
  const plain = stripFrames(toPlainText(text));
  // Only the two ends of a huge text are scrubbed, to keep a hook within its deadline. Each end is far longer than the
  // part that is kept, so no secret reaches from the cut into it. A private span can, so those are removed first.
  const raw = plain.length <= SCRUBBED_CHARS ? plain : headAndTail(withoutPrivateSpans(plain), SCRUBBED_CHARS);
  const scrubbed = scrubAndReport(raw);
  learnSecrets(marks, raw, scrubbed);
  return scrubbed.text;
}

function cleanText(text: string, maxChars: number, marks: Marks): string {
  if (!text) return text;
  const whole = scrubAndLearn(text, marks);
  const unscrubbed = Math.max(0, text.length - SCRUBBED_CHARS);
  // Looking for repeats hashes every word, which is slow, so it runs on only twice the text that is kept.
  const ends = headAndTail(whole, 2 * maxChars, unscrubbed);
  const safe = redactRepeats(marks, ends);
  const kept = headAndTail(safe, maxChars, unscrubbed + whole.length - ends.length);
  // A cut can create what looks like a secret. Scrub it now, or importing an export would change the text.
  return withoutBase64(kept === safe ? kept : scrub(kept)).toWellFormed();
}

/** The diff with the lines of credential files taken out. Their names stay. */
function withoutCredentialEdits(diff: string): string {
  const section = /(?<=^|\n)\*\*\* ([^\n]*).*?(?=(?<=\n)\*\*\* |$)/gs;
  return diff.replace(section, (whole, path) => (isCredentialFile(path) ? `*** ${path}\n ${WITHHELD}\n` : whole));
}

function printedCredentials({ action, tool, input }: Call, output: string): boolean {
  if (action === "run")
    return INTERACTIVE_SHELL.test(input) || exposesCredentials(input) || printedNamedSecret(input, output);
  // A Codex script that is stored whole, or an unknown tool that takes a command, as an MCP server's shell does.
  if (action !== "other" || (tool !== "exec" && !input.includes('"command":"'))) return false;
  // Any quoted text in it may be a command, or a file that a command is given.
  const parts = input.split(/\\n|[\\"'`]/, MAX_QUOTED_PARTS);
  return parts.length === MAX_QUOTED_PARTS || parts.some((part) => isCredentialFile(part) || exposesCredentials(part));
}

function cleanCall(call: Call, output: string, marks: Marks): Pick<Draft, "call" | "text"> {
  const secretFile = call.files.some(isCredentialFile);
  const withheld = secretFile || printedCredentials(call, output);
  // What is not stored is still read for secrets, which the agent may repeat.
  const unkept = scrubAndLearn(call.unkept?.content ?? "", marks);
  if (withheld) learnBareSecrets(marks, `${unkept}\n${scrubAndLearn(output, marks)}`);
  if (secretFile) scrubAndLearn(call.input.replace(/^[+-]/gm, ""), marks);
  // The command itself may hold a secret, as in `sed -i 's/^MAPS=.*/MAPS=…/' .env`.
  if (withheld && call.action === "run")
    learnBareSecrets(marks, call.input.match(/(?<=[A-Z]=["']?)[\w+-]+/g)?.join(" ") ?? "");
  const given = call.action === "edit" && secretFile ? withoutCredentialEdits(call.input) : call.input;
  const input = secretFile && call.action === "other" ? WITHHELD : cleanText(given, INPUT_CHARS, marks);
  const label = (text: string): string => clip(redactRepeats({ ...marks, expired: false }, scrub(text)), LABEL_CHARS);
  const maxChars = call.action === "delegate" ? MESSAGE_CHARS : OUTPUT_CHARS;
  return {
    text: withheld && output ? WITHHELD : cleanText(output, maxChars, marks),
    call: {
      ...call,
      tool: label(call.tool),
      input,
      files: call.files.slice(0, MAX_FILES).map(label),
      purpose: call.purpose && label(call.purpose),
      folder: call.folder && label(call.folder),
      unkept: undefined,
    },
  };
}

function cleanMessage(text: string, marks: Marks): Pick<Draft, "text" | "digest"> {
  // The event's key is made from `digest`, which must not depend on what the session has learned so far.
  const learned = marks.words ?? marks.turnWords ?? marks.secrets ?? marks.expired;
  const digest = learned ? hashParts(cleanText(text, MESSAGE_CHARS, {}).trim()) : undefined;
  return { text: cleanText(text, MESSAGE_CHARS, marks).trim(), digest };
}

export function clean(draft: Draft, marks: Marks): Draft {
  const content = draft.call ? cleanCall(draft.call, draft.text, marks) : cleanMessage(draft.text, marks);
  // A remote's URL may hold a password. The project keeps a copy without it.
  return { ...draft, ...content, remote: undefined };
}
