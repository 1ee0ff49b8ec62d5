/** What is known of each model provider without asking it. To add a provider, add a row to the table. */

/** The ways to ask a server for JSON, the most reliable first. */
export const JSON_FORMATS = ["json_schema", "json_object", "prompt"] as const;

/** The request options that a server supports. A preset has the first guess, and the server's errors correct it. */
export interface Dialect {
  format?: (typeof JSON_FORMATS)[number];
  limitField?: "max_completion_tokens";
  textOnly?: boolean;
}

export interface Preset extends Dialect {
  label: string;
  /** A client that is run with the user's login, a service that needs a key, or a server of the user's own. */
  kind: "client" | "hosted" | "own";
  /** The context window in tokens, reply included. A hosted model's real one is larger, but no batch needs more. */
  window: number;
  model: string;
  url?: string;
  /** Matches this provider's keys and no other's. */
  keyPrefix?: RegExp;
  /** Added to each request, to turn off reasoning that would use up the reply's tokens. */
  extra?: Record<string, unknown>;
}

const GEMINI_URL = "https://generativelanguage.googleapis.com/v1beta/openai";
const NVIDIA_URL = "https://integrate.api.nvidia.com/v1";
const CLIENT = { kind: "client", window: 32_768 } as const;
/** A server that has only one model loaded accepts any model name. */
const OWN_SERVER = { kind: "own", window: 4096, model: "default" } as const;

function hosted(label: string, url: string, model: string, keyPrefix?: RegExp): Preset {
  return { kind: "hosted", window: 32_768, label, url, model, keyPrefix };
}

const PRESET_ROWS = {
  claude: { ...CLIENT, label: "Claude Code", model: "haiku" },
  codex: { ...CLIENT, label: "Codex", model: "gpt-6-luna" },
  openai: {
    ...hosted("OpenAI", "https://api.openai.com/v1", "gpt-6-luna", /^sk-(?:proj|svcacct|admin)-/),
    limitField: "max_completion_tokens",
  },
  anthropic: hosted("Anthropic", "https://api.anthropic.com/v1", "claude-haiku-5-5", /^sk-ant-/),
  gemini: hosted("Gemini", GEMINI_URL, "gemini-flash-latest", /^(?:AIza|AQ\.)/),
  openrouter: hosted("OpenRouter", "https://openrouter.ai/api/v1", "openai/gpt-6-luna", /^sk-or-/),
  deepseek: {
    ...hosted("DeepSeek", "https://api.deepseek.com", "deepseek-flash"),
    format: "json_object",
    textOnly: true,
    extra: { thinking: { type: "disabled" } },
  },
  nvidia: hosted("NVIDIA NIM", NVIDIA_URL, "nvidia/nemotron-3.5-lightning-30b-a3b", /^nvapi-/),
  ollama: { ...OWN_SERVER, label: "Ollama", url: "http://localhost:11434/v1", extra: { reasoning_effort: "none" } },
  lmstudio: { ...OWN_SERVER, label: "LM Studio", url: "http://localhost:1234/v1" },
  llamacpp: { ...OWN_SERVER, label: "llama.cpp", url: "http://localhost:8080/v1" },
  "openai-compatible": { ...OWN_SERVER, label: "Any OpenAI-compatible server", window: 16_384 },
} satisfies Record<string, Preset>;

export type ProviderName = keyof typeof PRESET_ROWS;
export const PRESETS: Record<ProviderName, Preset> = PRESET_ROWS;
export const MODEL_PROVIDERS = Object.keys(PRESET_ROWS) as ProviderName[];
