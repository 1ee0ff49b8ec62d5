import { SETTING_KEYS, type SettingKey } from "./all.ts";

/** `contextBudget` is `MEM_CONTEXT_BUDGET`. */
export function variableOf(key: string): string {
  return `MEM_${key.replace(/[A-Z]/g, "_$&").toUpperCase()}`;
}

function plain(name: string): string {
  return name
    .toLowerCase()
    .replace(/^(claude[_-])?mem[_-]/, "")
    .replace(/[\s_.-]/g, "");
}

interface Alias {
  key: string;
  /** It holds only while this is the provider, since claude-mem keeps a key and a model for each. */
  provider?: string;
  /** What claude-mem's values are here, where they differ. */
  values?: Record<string, string>;
}

/** claude-mem's settings whose name or values are not ours, by their plain names. */
const ALIASES: Record<string, Alias> = {
  geminiapikey: { key: "apiKey", provider: "gemini" },
  geminimodel: { key: "model", provider: "gemini" },
  openrouterapikey: { key: "apiKey", provider: "openrouter" },
  openroutermodel: { key: "model", provider: "openrouter" },
  openrouterbaseurl: { key: "baseUrl", provider: "openrouter" },
  openaicompatapikey: { key: "apiKey", provider: "openai-compatible" },
  openaicompatmodel: { key: "model", provider: "openai-compatible" },
  openaicompatbaseurl: { key: "baseUrl", provider: "openai-compatible" },
  model: { key: "model", provider: "claude" },
  loglevel: { key: "logLevel", values: { silent: "error" } },
  chromaenabled: { key: "embedding", values: { true: "local", false: "none" } },
  semanticinject: { key: "recallOnPrompt" },
  sessionstartincludeallsources: { key: "contextThisHostOnly", values: { true: "false", false: "true" } },
  folderclaudemdenabled: { key: "folderContext" },
  folderuselocalmd: { key: "folderContextFile", values: { true: "CLAUDE.local.md", false: "CLAUDE.md" } },
  foldermdexclude: { key: "folderContextExclude" },
};

/** claude-mem's settings for parts that `mem` does not have. */
const FOREIGN =
  /^(worker|chroma|cloudsync|telegram|grokbot|ccsalign|queue|redis|server|tier|pro(trial|plan|fallback|memory)|transcripts|contextshow(savings|terminal)|(apitimeoutms|authmode|claude(authmethod|configdir|observationbatchsize)|codextranscriptingestion|datadir|foldermdskeletondenylist|geminiratelimitingenabled|(gemini|openrouter)max(tokens|contextmessages)|hookfailloudthreshold|observermaxconversationchars|openaicompatpreset|pythonversion|redactenabled|runtime|semanticinjectlimit|tvtoken|welcomehintenabled)$)/;

const isClaudeMems = (name: string): boolean => /^claude[_-]mem[_-]/i.test(name);

/** Only claude-mem's own spelling is an alias, so `model` holds for any provider and `CLAUDE_MEM_MODEL` for Claude. */
export function aliasOf(name: string): Alias | undefined {
  return isClaudeMems(name) && Object.hasOwn(ALIASES, plain(name)) ? ALIASES[plain(name)] : undefined;
}

/** A value as this setting takes it, when it was given under claude-mem's name. */
export function translate(name: string, value: unknown): unknown {
  const values = aliasOf(name)?.values;
  return Object.entries(values ?? {}).find(([theirs]) => theirs === String(value).trim().toLowerCase())?.[1] ?? value;
}

/** Whether it is a real setting of claude-mem's that has no meaning here, and so no typing mistake. */
export function isForeign(name: string): boolean {
  return isClaudeMems(name) && !keyOf(name) && (FOREIGN.test(plain(name)) || aliasOf(name) !== undefined);
}

let keys: Map<string, SettingKey> | undefined;

/** The setting that a name means in any spelling: `contextBudget`, `context-budget`, `MEM_CONTEXT_BUDGET` or claude-mem's. */
export function keyOf(name: string): SettingKey | undefined {
  keys ??= new Map(SETTING_KEYS.map((key) => [key.toLowerCase(), key]));
  return keys.get(aliasOf(name)?.key.toLowerCase() ?? plain(name));
}

function pairs(word: string): string[] {
  return Array.from({ length: word.length - 1 }, (_, i) => word.slice(i, i + 2));
}

/** The setting that a mistyped name most likely means, by the letter pairs that they share. */
export function nearestKey(name: string): SettingKey | undefined {
  const typed = pairs(plain(name) || " ");
  const likeness = (key: string): number => {
    const own = pairs(key.toLowerCase());
    return (2 * own.filter((pair) => typed.includes(pair)).length) / (own.length + typed.length);
  };
  return SETTING_KEYS.filter((key) => likeness(key) >= 0.5).sort((a, b) => likeness(b) - likeness(a))[0];
}

export function unknownKeyMessage(name: string): string {
  if (isForeign(name)) return `"${name}" is a setting of claude-mem's that has no meaning in mem.`;
  const nearest = nearestKey(name);
  return `"${name}" is not a setting. ${nearest ? `Did you mean ${nearest}?` : "`mem config` lists them."}`;
}
