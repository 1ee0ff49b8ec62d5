import { readFileSync } from "node:fs";
import { TRANSCRIPT_FORMATS } from "../../src/hosts/transcripts/formats.ts";
import { shared } from "./needs.ts";

export const rowsOf = (path) =>
  readFileSync(path, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** The events in a transcript's rows, read by the first format that recognises one of them. */
export function draftsOf(rows, path = "/transcripts/session.jsonl", known = undefined) {
  const parser = TRANSCRIPT_FORMATS.find((format) => rows.some(format.recognises)).parser(path, known);
  return [...rows.flatMap((row) => parser.read(row)), ...parser.finish()];
}

let sessions: object[] | undefined;

/** The real sessions beside the checkout, as `{ name, path, host, project, drafts }`. `name` is `host/project/file`. */
export function realSessions() {
  sessions ??= [...new Bun.Glob("*/*/*.jsonl").scanSync(shared("data/sessions"))].sort().map((name) => {
    const [host, project] = name.split("/");
    const path = shared("data/sessions", name);
    return { name, path, host, project, drafts: draftsOf(rowsOf(path), path) };
  });
  return sessions;
}

/** Each event as one line, such as `tool: make => ok`, for comparing whole transcripts at a glance. */
export const outline = (drafts) =>
  drafts.map(
    ({ kind, agent, call, text }) => `${agent ? `${agent} ` : ""}${kind}: ${call ? `${call.input} => ` : ""}${text}`,
  );
