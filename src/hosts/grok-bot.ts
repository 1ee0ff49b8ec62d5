/** Grok Bot has no hooks. mem reads each agent's logs, and writes to its memory file. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expandPath, listDir } from "../core/files.ts";
import { xdgData } from "./places.ts";

const LOGS = "agent-transcripts";

/** Grok Bot's data folder, which holds both `agents/` and the logs. */
export function grokRoot(): string | undefined {
  const named = process.env.GROK_BOT_AGENT_DATA;
  if (named) return expandPath(named);
  const usual = [
    expandPath("~/.grok-bot"),
    xdgData("grok-bot"),
    ...["Grok Bot", "GrokBot", "xAI/Grok Bot"].map((name) => expandPath(`~/Library/Application Support/${name}`)),
  ];
  return usual.find((root) => existsSync(join(root, "agents")) && existsSync(join(root, LOGS)));
}

export function grokAgents(root = grokRoot()): { folder: string; logs: string[]; memoryFile: string }[] {
  if (!root) return [];
  const ids = listDir(join(root, "agents")).filter((id) => existsSync(join(root, "agents", id, "/")));
  return ids.map((id) => ({
    folder: join(root, "agents", id),
    logs: listDir(join(root, LOGS, id)).flatMap((name) => (name.endsWith(".jsonl") ? join(root, LOGS, id, name) : [])),
    memoryFile: join(root, "agents", id, "memory", "log", "mem.md"),
  }));
}
