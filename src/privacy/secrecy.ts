/**
 * What a session has asked us not to keep. Hooks keep this in a file, because it must hold while the database is
 * locked or damaged, and for a later reading of the session's transcript.
 */
import { existsSync } from "node:fs";
import { keep, readKept } from "../core/fallback-folder.ts";
import { dataPath } from "../core/paths.ts";
import { sessionKey } from "../store/tombstones.ts";

export interface Secrecy {
  /** What is dropped until the next prompt: what is said, or everything when the whole prompt was private. */
  hush?: "replies" | "turn";
  /** Some turn was hushed, so a summary of the whole conversation cannot be kept. */
  tainted?: boolean;
  /** 32-bit hashes of words that are redacted for the rest of the session, and of those until the next prompt. */
  words?: number[];
  turnWords?: number[];
  /** The last reply asked for a secret, so the next prompt may be one. */
  asked?: boolean;
  /** Hashes of the ids of calls that touched an excluded project, perhaps by a variable that only the hooks had. */
  refused?: number[];
  /** `mem` was switched off in this session, so its transcript is not imported either. */
  off?: boolean;
}

const MAX_HASHES = 4000;

const pathOf = (host: string, session: string): string => `sessions/${sessionKey(host, session)}`;

/** A list of hashes with more of them, the oldest giving way. */
export function joined(hashes: number[] | undefined, more: number[] = []): number[] | undefined {
  return more.length > 0 ? [...new Set([...(hashes ?? []), ...more])].slice(-MAX_HASHES) : hashes;
}

export function loadSecrecy(host: string, session: string): Secrecy {
  return JSON.parse(readKept(pathOf(host, session)) || "{}") as Secrecy;
}

/** For a reading of the transcript, which meets each prompt again and learns the rest from it. */
export function lastingSecrecy(host: string, session: string): Secrecy {
  const { words, refused, off } = loadSecrecy(host, session);
  return { words, refused, off };
}

/** The hook of a parallel call may have added to the lists since they were loaded. */
export function saveSecrecy(host: string, session: string, secrecy: Secrecy): void {
  const { words, refused } = loadSecrecy(host, session);
  const both = { ...secrecy, words: joined(words, secrecy.words), refused: joined(refused, secrecy.refused) };
  keep(pathOf(host, session), JSON.stringify(both));
}

/** With `mem` off, nothing is created: a data folder that does not exist has no importer to obey the mark. */
export function markOff(host: string, session: string): void {
  const secrecy = loadSecrecy(host, session);
  if (!secrecy.off && existsSync(dataPath())) saveSecrecy(host, session, { ...secrecy, off: true });
}
