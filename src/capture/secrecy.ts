/**
 * What a session has asked us not to keep. An agent repeats private text without the tags, so the replies of a private
 * turn are dropped, and the telling words of a private span are redacted wherever the session repeats them.
 * Hooks keep this in a file, because it must hold while the database is locked or damaged.
 */
import { existsSync } from "node:fs";
import { dataPath } from "../core/paths.ts";
import { keep, readKept } from "../core/refuge.ts";
import { sessionKey } from "../store/tombstones.ts";

export interface Secrecy {
  /** What is dropped until the next prompt: what is said, or everything when the whole prompt was private. */
  hush?: "replies" | "turn";
  /** Some turn was hushed, so a summary of the whole conversation cannot be kept. */
  tainted?: boolean;
  /** 32-bit hashes of private words: enough to know one again, too little to recover a secret. */
  words?: number[];
  /** `mem` was switched off in this session, so its transcript is not imported either. */
  off?: boolean;
}

const MAX_WORDS = 2000;
const WORD = /[\p{L}\p{N}][\p{L}\p{N}_.@+-]{3,200}[\p{L}\p{N}]/gu;

const pathOf = (host: string, session: string): string => `sessions/${sessionKey(host, session)}`;

export function loadSecrecy(host: string, session: string): Secrecy {
  return JSON.parse(readKept(pathOf(host, session)) || "{}") as Secrecy;
}

export function saveSecrecy(host: string, session: string, secrecy: Secrecy): void {
  keep(pathOf(host, session), JSON.stringify(secrecy));
}

/** With `mem` off, nothing is created: a data folder that does not exist has no importer to obey the mark. */
export function markOff(host: string, session: string): void {
  const secrecy = loadSecrecy(host, session);
  if (!secrecy.off && existsSync(dataPath())) saveSecrecy(host, session, { ...secrecy, off: true });
}

/** Plain short words are left alone, or a private sentence would blank "should" from the rest of the session. */
function isTelling(word: string): boolean {
  return word.length >= 12 || /[\p{N}_.@+-]|.\p{Lu}/u.test(word);
}

/** Adds the telling words that `raw` has and its public part lacks. */
export function learnWords(secrecy: Secrecy, raw: string, publicPart: string): void {
  const known = new Set(publicPart.match(WORD));
  const hidden = (raw.match(WORD) ?? []).filter((word) => !known.has(word) && isTelling(word));
  secrecy.words = [...new Set([...(secrecy.words ?? []), ...hidden.map((word) => Bun.hash.xxHash32(word))])].slice(
    -MAX_WORDS,
  );
}

export function redactWords(secrecy: Secrecy, text: string): string {
  if (!secrecy.words?.length) return text;
  const hashes = new Set(secrecy.words);
  return text.replace(WORD, (word) => (hashes.has(Bun.hash.xxHash32(word)) ? "[redacted]" : word));
}
