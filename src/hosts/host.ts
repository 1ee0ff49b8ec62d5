import type { Database } from "bun:sqlite";
import type { Draft } from "../core/event.ts";
import type { Fields } from "./loose.ts";
import type { KnownSession, Parser } from "./transcripts/parser.ts";

export const START_SOURCES = ["startup", "resume", "clear", "compact", "fork"] as const;

/** A point at which the host accepts context for the model. */
export type Occasion =
  | { on: "start"; source: (typeof START_SOURCES)[number] }
  | { on: "subagent" }
  | { on: "prompt"; text: string }
  | { on: "failure"; command: string; error: string }
  /** A file read. `whole` is false if it has an offset or limit. `gate` is true while it can still be denied. */
  | { on: "read"; file: string; whole: boolean; gate: boolean };

/**
 * One run of a hook: the events to record, and the occasions to answer. `host` is the real sender, since some hosts
 * also run Claude Code's hooks. `session` is empty when the hook was run by hand, with no payload.
 */
export interface Delivery extends Pick<Draft, "host" | "session" | "cwd" | "agent"> {
  drafts: Draft[];
  occasions: Occasion[];
  /** The answer in the host's format, for stdout. Empty when nothing may be printed. */
  render(answer: Answer): string;
}

export interface Answer {
  /** For the model. */
  context?: string;
  /** For the user, where the host can show it. */
  notice?: string;
  /** Refuses a read, with this reason. Only for a `read` occasion with `gate`. */
  deny?: string;
}

export interface TranscriptFormat {
  host: string;
  /** Whether this row shows that a file is in this format. */
  recognises(row: Fields): boolean;
  parser(path: string, known?: KnownSession): Parser;
  /** The folders in which the host keeps its transcripts. */
  folders(): string[];
  /** Globs for its transcripts within those folders. The default is all JSON Lines files, compressed or not. */
  patterns?: string[];
  /** For a host that keeps history in SQLite: the tables that identify the file, and a reader of its sessions. */
  database?: { tables: string[]; read(db: Database, tables: string[], path: string): Iterable<object> };
  /** Its events have no ids to spot duplicates by, so a session has one source: its hooks, or one kind of file. */
  lacksIds?: boolean;
  /** The host's hooks may miss a command, or see only its last output. The drain reads those from the transcript. */
  lateCommands?: boolean;
}
