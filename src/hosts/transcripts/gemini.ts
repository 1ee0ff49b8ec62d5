/** Gemini CLI's chats: one JSON document in older versions, and now a header row and a row for each change to a message. */
import { basename, dirname, join } from "node:path";
import { readText } from "../../core/files.ts";
import type { TranscriptFormat, TranscriptParser } from "../host.ts";
import { asFields, asList, asText, type Fields, messageText } from "../loose.ts";
import { geminiHome } from "../places.ts";
import { firstPlace, NO_RESULT, unknownFolder } from "./reading.ts";
import { type Step, stepParser } from "./steps.ts";

const MAX_NAMED_PATHS = 200;

/** A chat has only the hash of its folder. Newer versions keep the path beside it; else a path in the chat may be in it. */
function findFolder(path: string, header: Fields): string {
  const marked = readText(join(path.replace(/[\\/]chats[\\/].*$/, ""), ".project_root"))?.trim();
  if (marked) return marked;
  const named = JSON.stringify(header)
    .matchAll(/"((?:\/|[A-Za-z]:\\\\)[^"]{1,1000})"/g)
    .take(MAX_NAMED_PATHS);
  for (let folder of [process.cwd(), ...named.map(([, text = ""]) => text.replaceAll("\\\\", "\\"))])
    for (; folder !== dirname(folder); folder = dirname(folder))
      if (Bun.CryptoHasher.hash("sha256", folder, "hex") === header.projectHash) return folder;
  return unknownFolder(`gemini-${asText(header.projectHash).slice(0, 8)}`);
}

function readCall({ id, name, args, status, result, timestamp }: Fields): Step[] {
  if (status === "cancelled") return [{ skip: NO_RESULT }];
  const { output, error } = asFields(asFields(asFields(asList(result)[0]).functionResponse).response);
  const outcome = { output: { llmContent: error ?? output ?? "" }, failed: status === "error" };
  return [{ at: { time: timestamp } }, { id, tool: name, input: args, result: outcome }];
}

function parser(path: string): TranscriptParser {
  /** A message is written again, whole, each time that one of its calls changes. */
  const seen = new Set<string>();
  const isNew = (id: unknown, part: string | number): boolean => seen.size < seen.add(`${asText(id)} ${part}`).size;

  function readMessage({ id, type, timestamp, content, displayContent, toolCalls }: Fields): Step[] {
    // `content`, which the model was given, also holds mentioned files and expanded commands.
    const text = messageText(displayContent ?? content, "");
    const said = type === "user" ? { prompt: text, id } : { reply: type === "gemini" ? text : "" };
    const calls = asList(toolCalls).map(asFields);
    const ended = calls.filter(
      ({ status }, at) => /^(?:success|error|cancelled)$/.test(asText(status)) && isNew(id, at),
    );
    return [{ at: { time: timestamp } }, ...(text && isNew(id, "text") ? [said] : []), ...ended.flatMap(readCall)];
  }

  return stepParser(firstPlace("gemini", path), true, (row) => {
    if (row.$rewindTo) return [{ rewindTo: row.$rewindTo }];
    const messages = asList(row.messages ?? asFields(row.$set).messages ?? (row.type ? [row] : []));
    const steps = messages.map(asFields).flatMap(readMessage);
    if (!row.projectHash) return steps;
    // A subagent's chat lies in a folder that is named for its parent.
    const agent = row.kind === "subagent" ? asText(row.sessionId) : "";
    const session = agent && basename(dirname(path)) !== "chats" ? basename(dirname(path)) : row.sessionId;
    return [{ at: { session, agent, cwd: findFolder(path, row), time: row.startTime } }, ...steps];
  });
}

export const GEMINI: TranscriptFormat = {
  host: "gemini",
  recognises: (row) => typeof row.sessionId === "string" && typeof row.projectHash === "string",
  parser,
  folders: () => [geminiHome("tmp")],
  patterns: ["*/chats/**/*.{json,jsonl}"],
  lacksIds: true,
};
