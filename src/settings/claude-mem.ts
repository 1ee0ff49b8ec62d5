/** claude-mem's names for settings. Most are translated when saved, so a hook seldom needs to load this. */
import type { SettingKey } from "./all.ts";
import { findKey, plainName } from "./names.ts";

interface Alias {
  key: SettingKey;
  /** The value applies only while this is the provider, since claude-mem keeps a key and a model for each. */
  provider?: string;
  /** Maps claude-mem's values to ours, where they differ. */
  values?: Record<string, string>;
}

/** claude-mem's settings whose name or values differ from ours, in lower case without prefix or separators. */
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
const UNSUPPORTED =
  /^(worker|chroma|cloudsync|telegram|grokbot|ccsalign|queue|redis|server|tier|pro(trial|plan|fallback|memory)|transcripts|contextshow(savings|terminal)|(apitimeoutms|authmode|claude(authmethod|configdir|observationbatchsize)|codextranscriptingestion|datadir|foldermdskeletondenylist|geminiratelimitingenabled|(gemini|openrouter)max(tokens|contextmessages)|hookfailloudthreshold|observermaxconversationchars|openaicompatpreset|pythonversion|redactenabled|runtime|semanticinjectlimit|tvtoken|welcomehintenabled)$)/;

/** `key` is undefined when the name matches none of our settings. */
export interface Translated extends Partial<Alias> {
  value: unknown;
  /** True for a real claude-mem setting that has no meaning here, so that it is not reported as a typo. */
  foreign?: boolean;
}

/** Resolves any spelling of our names, or of claude-mem's, to our setting and value. */
export function translate(name: string, value?: unknown): Translated {
  const theirs = /^claude[_-]mem[_-](.*)/i.exec(name)?.[1];
  if (theirs === undefined) return { key: findKey(name), value };
  const plain = plainName(theirs);
  const alias = Object.hasOwn(ALIASES, plain) ? ALIASES[plain] : undefined;
  const key = alias?.key ?? findKey(plain);
  const ours = Object.entries(alias?.values ?? {}).find(([typed]) => typed === String(value).trim().toLowerCase());
  return { key, value: ours?.[1] ?? value, provider: alias?.provider, foreign: !key && UNSUPPORTED.test(plain) };
}
