import type { ProviderName } from "../../../settings/observer.ts";

/** How a server is asked for JSON, from the surest way down. */
export const JSON_FORMATS = ["json_schema", "json_object", "prompt"] as const;

export interface Preset {
  label: string;
  /** A client that is run with the user's login, a service that needs a key, or a server of the user's own. */
  kind: "client" | "hosted" | "own";
  /** Tokens for a request and its reply. A hosted model's real window is larger, but no batch needs more. */
  window: number;
  model: string;
  url?: string;
  /** The conventional variable for its key, and how only its keys begin. */
  keyVariable?: string;
  keyPrefix?: RegExp;
  format?: (typeof JSON_FORMATS)[number];
  limitField?: "max_completion_tokens";
  /** It takes no images. */
  textOnly?: boolean;
  /** Added to each request, to turn off reasoning that would use up the reply's tokens. */
  extra?: Record<string, unknown>;
}

const GEMINI_URL = "https://generativelanguage.googleapis.com/v1beta/openai";
const NVIDIA_URL = "https://integrate.api.nvidia.com/v1";
const CLIENT = { kind: "client", window: 32_768 } as const;
/** A server that has one model loaded takes any name. */
const OWN = { kind: "own", window: 4096, model: "default" } as const;

function hosted(label: string, keyVariable: string, url: string, model: string): Preset {
  return { kind: "hosted", window: 32_768, label, keyVariable, url, model };
}

export const PRESETS: Record<ProviderName, Preset> = {
  claude: { ...CLIENT, label: "Claude Code", model: "haiku" },
  codex: { ...CLIENT, label: "Codex", model: "gpt-6-luna" },
  openai: {
    ...hosted("OpenAI", "OPENAI_API_KEY", "https://api.openai.com/v1", "gpt-6-luna"),
    keyPrefix: /^sk-(?:proj|svcacct|admin)-/,
    limitField: "max_completion_tokens",
  },
  anthropic: {
    ...hosted("Anthropic", "ANTHROPIC_API_KEY", "https://api.anthropic.com/v1", "claude-haiku-5-5"),
    keyPrefix: /^sk-ant-/,
  },
  gemini: {
    ...hosted("Gemini", "GEMINI_API_KEY", GEMINI_URL, "gemini-flash-latest"),
    keyPrefix: /^(?:AIza|AQ\.)/,
  },
  openrouter: {
    ...hosted("OpenRouter", "OPENROUTER_API_KEY", "https://openrouter.ai/api/v1", "openai/gpt-6-luna"),
    keyPrefix: /^sk-or-/,
  },
  deepseek: {
    ...hosted("DeepSeek", "DEEPSEEK_API_KEY", "https://api.deepseek.com", "deepseek-flash"),
    format: "json_object",
    textOnly: true,
    extra: { thinking: { type: "disabled" } },
  },
  nvidia: {
    ...hosted("NVIDIA NIM", "NVIDIA_API_KEY", NVIDIA_URL, "nvidia/nemotron-3.5-lightning-30b-a3b"),
    keyPrefix: /^nvapi-/,
  },
  ollama: { ...OWN, label: "Ollama", url: "http://localhost:11434/v1", extra: { reasoning_effort: "none" } },
  lmstudio: { ...OWN, label: "LM Studio", url: "http://localhost:1234/v1" },
  llamacpp: { ...OWN, label: "llama.cpp", url: "http://localhost:8080/v1" },
  "openai-compatible": { ...OWN, label: "Any OpenAI-compatible server", window: 16_384 },
};
