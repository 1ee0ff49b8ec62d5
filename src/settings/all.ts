import { ADDRESS, choice, flag, HEADER, integer, list, type Setting, text } from "./declare.ts";
import { observer } from "./observer.ts";

/** The most that one hook injects. Every known host passes this much to the model without truncating it. */
export const CONTEXT_CEILING_BYTES = 10_000;

/** Refuses `./x` and `../x`, which would name another folder in each process. */
const PROJECTS = { pattern: /^(?!\.\.?(?:[\\/]|$))/, expects: "a list of names, remotes or absolute paths" };

/** What may be recorded. While one of these cannot be read, events wait in the spool and none is stored. */
export const capture = {
  disabled: flag(false, { help: "Record nothing and inject nothing. As a variable, it switches one session off." }),
  excludedProjects: list([], {
    ...PROJECTS,
    help: "Projects to leave alone: globs, each tried on the folder's path, its parents, the project's name and its remote.",
  }),
  optIn: flag(false, { help: "Work only in the projects that includedProjects names." }),
  includedProjects: list([], {
    ...PROJECTS,
    help: "The projects to work in when optIn is on, written as for excludedProjects.",
  }),
  skipTools: list(["ListMcpResourcesTool", "SlashCommand", "Skill"], {
    help: "Tools whose calls are not recorded, as names or globs. mem's own tools are always skipped.",
  }),
};

export const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;

/** The settings under the headings that the reference page and the viewer show. */
export const SETTING_GROUPS: Record<string, Record<string, Setting>> = {};

function group<Group extends Record<string, Setting>>(heading: string, settings: Group): Group {
  SETTING_GROUPS[heading] = settings;
  return settings;
}

export const SETTINGS = {
  ...group("Capture", capture),
  ...group("Briefing", {
    contextBudget: integer(4000, [0, CONTEXT_CEILING_BYTES], {
      help: "The briefing's size in UTF-8 bytes. 0 turns the briefing off.",
    }),
    contextObservations: integer(50, [0, 200], {
      help: "The most facts in the briefing, apart from pins, rules and your notes.",
    }),
    contextSessionCount: integer(10, [0, 50], { help: "How many recent sessions supply the facts that age." }),
    contextObservationTypes: list([], { help: "Brief only facts of these types. Empty means all." }),
    contextObservationConcepts: list([], { help: "Brief only facts with these concepts. Empty means all." }),
    contextFullCount: integer(0, [0, 20], { help: "How many of the newest observations are shown in full." }),
    contextFullField: choice("narrative", ["narrative", "facts"], { help: "What a full observation adds." }),
    contextShowLastSummary: flag(true, { help: "Say where the last session stopped." }),
    contextShowLastMessage: flag(false, { help: "Quote the agent's last reply of the last session." }),
    contextShowOutput: flag(false, { help: "Add a snippet of output under commands and fixes." }),
    contextShowReadTokens: flag(false, { help: "Show what each full record would cost to read." }),
    contextShowWorkTokens: flag(false, { help: "Show the model tokens spent on making each observation." }),
    contextThisHostOnly: flag(false, { help: "Leave out what other hosts recorded." }),
  }),
  ...group("Recall", {
    recallOnPrompt: flag(true, { help: "With each prompt, add the memories that strongly match it." }),
    recallOnFailure: flag(true, { help: "When a command fails, add what fixed that error before." }),
    recallOnRead: flag(true, { help: "When a file is first read, add the decisions and gotchas recorded for it." }),
  }),
  ...group("Code", {
    readGate: flag(false, {
      help: "Deny the first whole read of a large code file that has memories, and give its outline and history instead.",
    }),
    readGateBytes: integer(32 * 1024, [1, 1024 * 1024], { help: "The smallest file that the read gate stops." }),
  }),
  ...group("Embedding", {
    embedding: choice("local", ["local", "endpoint", "none"], {
      help: "How search finds meaning. local downloads a 48 MB model once; endpoint sends text to embeddingBaseUrl.",
    }),
    embeddingFolder: text("", {
      pattern: /^(?:[~/\\]|[a-z]:)/i,
      expects: "an absolute path",
      help: "A folder with tokenizer.json and model.safetensors, for local to use instead of the download.",
    }),
    embeddingBaseUrl: text("", {
      ...ADDRESS,
      help: "The address of an OpenAI-compatible embedding server, usually ending in /v1.",
    }),
    embeddingModel: text("", { help: "The model to ask that server for." }),
    embeddingApiKey: text("", { ...HEADER, secret: true, help: "That server's key, if it needs one." }),
    sqliteVec: flag(true, {
      help: "Scan vectors with sqlite-vec where it loads. The results are the same without it.",
    }),
  }),
  ...group("Observer", observer),
  ...group("Upkeep", {
    retentionDays: integer(0, [0, 36_500], {
      help: "Empty raw events older than this many days. Their memories stay. 0 keeps everything.",
    }),
  }),
  ...group("Export and sync", {
    syncIntervalMinutes: integer(15, [0, 10_080], {
      help: "The time between automatic syncs, or one minute after a session ends. 0 leaves syncing to `mem sync`.",
    }),
    syncPassages: flag(false, { help: "Send raw passages to your own remote too. A team's remote never gets them." }),
    syncAuthor: text("", { help: "The name that teammates see on your memories. Empty means git's user.name." }),
    folderContext: flag(false, {
      help: "Keep a block of recent activity in a file in each folder that was worked in.",
    }),
    folderContextFile: text("CLAUDE.md", {
      pattern: /^[\w.-]+\.md$/i,
      expects: "a Markdown file's name, such as CLAUDE.md, CLAUDE.local.md or AGENTS.md",
      help: "The file that holds the block: CLAUDE.md, CLAUDE.local.md or AGENTS.md.",
    }),
    folderContextExclude: list([], { help: "Folders that get no block, as paths or globs from the project's root." }),
  }),
  ...group("General", {
    logLevel: choice("info", LOG_LEVELS, { help: "The least severe messages that go to mem.log." }),
  }),
};

export type SettingKey = keyof typeof SETTINGS;
export type Settings = { [Key in SettingKey]: (typeof SETTINGS)[Key]["fallback"] };

export const SETTING_KEYS = Object.keys(SETTINGS) as SettingKey[];
