/** Grok Bot has no hooks. Its logs name no working folder, so each of its agents is a project: the agent's own folder. */
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Draft } from "../core/event.ts";
import { listDir } from "../core/files.ts";
import type { TranscriptFormat, TranscriptParser } from "../core/host.ts";
import { expandPath } from "../core/paths.ts";
import { asFields, asList, asText, type Fields, messageText, pick } from "./loose.ts";
import { folder } from "./places.ts";
import { called, firstPlace, type OpenCall, prompted, remember, said, take, timeOf } from "./transcripts/reading.ts";

const LOGS = "agent-transcripts";

export function grokRoot(): string | undefined {
  const named = process.env.GROK_BOT_AGENT_DATA;
  if (named) return expandPath(named);
  const usual = [
    expandPath("~/.grok-bot"),
    folder("~/.local/share", "XDG_DATA_HOME")("grok-bot"),
    ...["Grok Bot", "GrokBot", "xAI/Grok Bot"].map((name) => expandPath(`~/Library/Application Support/${name}`)),
  ];
  return usual.find((root) => existsSync(join(root, "agents")) && existsSync(join(root, LOGS)));
}

export interface GrokAgent {
  folder: string;
  logs: string[];
  memoryFile: string;
}

export function grokAgents(root: string | undefined = grokRoot()): GrokAgent[] {
  if (!root) return [];
  return listDir(join(root, "agents"))
    .filter((id) => existsSync(join(root, "agents", id, "/")))
    .map((id) => ({
      folder: join(root, "agents", id),
      logs: listDir(join(root, LOGS, id))
        .filter((name) => name.endsWith(".jsonl"))
        .map((name) => join(root, LOGS, id, name)),
      memoryFile: join(root, "agents", id, "memory", "log", "mem.md"),
    }));
}

function parser(path: string): TranscriptParser {
  const agent = basename(dirname(path));
  const session = `${agent}/${basename(path, ".jsonl")}`;
  const first = firstPlace("grok-bot", path, { session, cwd: join(path, "../../../agents", agent) });
  const calls = new Map<string, OpenCall>();
  let unnamed = 0;

  function readBlock(block: Fields, role: unknown, place: typeof first): Draft[] {
    const id = pick(block, ["tool_use_id", "toolCallId", "tool_call_id", "call_id", "id"]);
    if (block.type === "tool_use") {
      remember(calls, id ?? `call-${unnamed++}`, { place, tool: asText(block.name), input: block.input });
      return [];
    }
    if (block.type !== "tool_result" && role !== "tool") return [];
    const key = id ?? calls.keys().next().value ?? "";
    const call = take(calls, key);
    const output = block.content ?? block.result ?? block.output ?? block.text;
    return call ? [called(place, { ...call, output, failed: block.is_error === true || null }, key)] : [];
  }

  return {
    read({ role, message, timestamp }) {
      const place = { ...first, time: timeOf(timestamp) ?? first.time };
      const { content } = asFields(message);
      const results = asList(content).flatMap((block) => readBlock(asFields(block), role, place));
      if (role === "user") return [...results, ...prompted(place, messageText(content))];
      return role === "assistant" ? [...results, ...said(place, "reply", messageText(content))] : results;
    },
    finish: () => [],
  };
}

/** Other hosts' logs have the same rows, so only its folder tells that a file is Grok Bot's. */
export const GROK_BOT: TranscriptFormat = { host: "grok-bot", recognises: () => false, parser, folders: () => [] };
