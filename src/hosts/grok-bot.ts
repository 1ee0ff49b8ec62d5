/** Grok Bot has no hooks. Its logs name no working folder, so each of its agents is a project: the agent's own folder. */
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listDir } from "../core/files.ts";
import { expandPath } from "../core/paths.ts";
import type { TranscriptFormat, TranscriptParser } from "./host.ts";
import { asFields, asList, type Fields, messageText, pick } from "./loose.ts";
import { folder } from "./places.ts";
import { firstPlace } from "./transcripts/reading.ts";
import { type Step, stepParser } from "./transcripts/steps.ts";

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

function callSteps(block: Fields, role: unknown): Step[] {
  const id = pick(block, ["tool_use_id", "toolCallId", "tool_call_id", "call_id", "id"]);
  if (block.type === "tool_use") return [{ id, tool: block.name, input: block.input }];
  const output = block.content ?? block.result ?? block.output ?? block.text;
  return block.type === "tool_result" || role === "tool"
    ? [{ id, result: { output, failed: block.is_error === true || null } }]
    : [];
}

function readRow({ role, message, timestamp }: Fields): Step[] {
  const { content } = asFields(message);
  const text = messageText(content);
  const spoken = role === "user" ? { prompt: text } : { reply: role === "assistant" ? text : "" };
  return [{ at: { time: timestamp } }, spoken, ...asList(content).flatMap((block) => callSteps(asFields(block), role))];
}

function parser(path: string): TranscriptParser {
  const agent = basename(dirname(path));
  const known = { session: `${agent}/${basename(path, ".jsonl")}`, cwd: join(path, "../../../agents", agent) };
  return stepParser(firstPlace("grok-bot", path, known), true, readRow);
}

/** Other hosts' logs have the same rows, so only its folder tells that a file is Grok Bot's. */
export const GROK_BOT: TranscriptFormat = { host: "grok-bot", recognises: () => false, parser, folders: () => [] };
