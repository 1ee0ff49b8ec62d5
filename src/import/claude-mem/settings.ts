/** Which claude-mem settings to carry over. Its file lists every default, so only other values are the user's. */
import { errorMessage } from "../../core/errors.ts";
import { loadMode } from "../../observe/model/modes.ts";
import { SETTINGS } from "../../settings/all.ts";
import { translate } from "../../settings/claude-mem.ts";
import { type Config, parseSetting } from "../../settings/load.ts";
import type { Row } from "./source.ts";

/** claude-mem's defaults in the versions that we know, except those that are empty or the same as mem's. */
const DEFAULTS: Record<string, string[]> = {
  PROVIDER: ["claude"],
  MODEL: ["claude-haiku-4-5-20251001", "claude-haiku-4-5", "claude-sonnet-4-5", "claude-sonnet-4-6"],
  GEMINI_MODEL: ["gemini-flash-latest", "gemini-2.5-flash-lite"],
  OPENROUTER_MODEL: ["xiaomi/mimo-v2-flash:free"],
  OPENROUTER_APP_NAME: ["claude-mem"],
  SKIP_TOOLS: ["ListMcpResourcesTool,SlashCommand,Skill,TodoWrite,AskUserQuestion"],
  CONTEXT_OBSERVATION_TYPES: ["bugfix,feature,refactor,discovery,decision,change"],
  CONTEXT_OBSERVATION_CONCEPTS: ["how-it-works,why-it-exists,what-changed,problem-solution,gotcha,pattern,trade-off"],
  SESSION_START_INCLUDE_ALL_SOURCES: ["false"],
  SEMANTIC_INJECT: ["false"],
  LLM_TIMEOUT_MS: ["30000"],
};

export interface Carried {
  /** Ready for `saveSettings`, under claude-mem's names. */
  changes: Row;
  /** The user's provider, with its key, model and address. It costs money, so the user must confirm it. */
  provider?: { name: string; changes: Row };
  /** The settings that the user changed but that are not carried over, each with the reason. */
  left: string[];
  /** The names of the settings that have no meaning here, without their prefix. */
  meaningless: string[];
}

const normalise = (value: unknown): string => `${value ?? ""}`.trim().toLowerCase();

function isDefault(name: string, value: unknown): boolean {
  return ["", "[]", "{}", ...(DEFAULTS[name] ?? [])].map(normalise).includes(normalise(value));
}

export function chooseSettingsToCarry(theirs: Row, { settings, sources }: Config): Carried {
  const carried: Carried = { changes: {}, left: [], meaningless: [] };
  const chosen = normalise(theirs.CLAUDE_MEM_PROVIDER) || "claude";
  const paid: Row = {};
  for (const [name, value] of Object.entries(theirs)) {
    const [short, { key, provider, value: given }] = [name.replace(/^CLAUDE_MEM_/, ""), translate(name, value)];
    if (isDefault(short, value)) continue;
    if (!key) carried.meaningless.push(short);
    else if (provider && provider !== chosen) carried.left.push(`${name}: it is for a provider that was not in use`);
    else {
      try {
        const parsed = parseSetting(key, given);
        if (Bun.deepEquals(parsed, SETTINGS[key].fallback)) continue;
        if (key === "mode") loadMode(String(parsed));
        // A project that either tool excludes stays excluded.
        const excluded = key === "excludedProjects" && [...new Set([...settings[key], ...(parsed as string[])])];
        const own = provider && sources.provider && settings.provider !== chosen ? "provider" : key;
        if (Bun.deepEquals(excluded || parsed, settings[key])) continue;
        if (sources[own] && !excluded) carried.left.push(`${name}: you have set ${own} in mem`);
        else if (provider || key === "provider") paid[name] = value;
        else carried.changes[name] = excluded || value;
      } catch (error) {
        carried.left.push(`${name}: ${errorMessage(error)}`);
      }
    }
  }
  const valid = paid.CLAUDE_MEM_PROVIDER || chosen === "claude" || chosen === settings.provider;
  if (valid && Object.keys(paid).length > 0)
    carried.provider = { name: chosen, changes: { provider: chosen, ...paid } };
  return carried;
}
