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

const CLIENT = { kind: "client", window: 32_768 } as const;
const HOSTED = { kind: "hosted", window: 32_768 } as const;
/** A server that has one model loaded takes any name. */
const OWN = { kind: "own", window: 4096, model: "default" } as const;

export const PRESETS: Record<ProviderName, Preset> = {
  claude: { ...CLIENT, label: "Claude Code", model: "haiku" },
  codex: { ...CLIENT, label: "Codex", model: "gpt-6-luna" },
  openai: {
    ...HOSTED,
    label: "OpenAI",
    url: "https://api.openai.com/v1",
    model: "gpt-6-luna",
    keyVariable: "OPENAI_API_KEY",
    keyPrefix: /^sk-(?:proj|svcacct|admin)-/,
    limitField: "max_completion_tokens",
  },
  anthropic: {
    ...HOSTED,
    label: "Anthropic",
    url: "https://api.anthropic.com/v1",
    model: "claude-haiku-5-5",
    keyVariable: "ANTHROPIC_API_KEY",
    keyPrefix: /^sk-ant-/,
  },
  gemini: {
    ...HOSTED,
    label: "Gemini",
    url: "https://generativelanguage.googleapis.com/v1beta/openai",
    model: "gemini-flash-latest",
    keyVariable: "GEMINI_API_KEY",
    keyPrefix: /^(?:AIza|AQ\.)/,
  },
  openrouter: {
    ...HOSTED,
    label: "OpenRouter",
    url: "https://openrouter.ai/api/v1",
    model: "openai/gpt-6-luna",
    keyVariable: "OPENROUTER_API_KEY",
    keyPrefix: /^sk-or-/,
  },
  deepseek: {
    ...HOSTED,
    label: "DeepSeek",
    url: "https://api.deepseek.com",
    model: "deepseek-flash",
    keyVariable: "DEEPSEEK_API_KEY",
    format: "json_object",
    textOnly: true,
    extra: { thinking: { type: "disabled" } },
  },
  nvidia: {
    ...HOSTED,
    label: "NVIDIA NIM",
    url: "https://integrate.api.nvidia.com/v1",
    model: "nvidia/nemotron-3.5-lightning-30b-a3b",
    keyVariable: "NVIDIA_API_KEY",
    keyPrefix: /^nvapi-/,
  },
  ollama: { ...OWN, label: "Ollama", url: "http://localhost:11434/v1", extra: { reasoning_effort: "none" } },
  lmstudio: { ...OWN, label: "LM Studio", url: "http://localhost:1234/v1" },
  llamacpp: { ...OWN, label: "llama.cpp", url: "http://localhost:8080/v1" },
  "openai-compatible": { ...OWN, label: "Any OpenAI-compatible server", window: 16_384 },
};
