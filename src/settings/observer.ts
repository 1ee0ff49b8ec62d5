import { ADDRESS, choice, flag, HEADER, integer, text } from "./declare.ts";
import { MODEL_PROVIDERS } from "./presets.ts";

export const observer = {
  provider: choice("builtin", ["builtin", ...MODEL_PROVIDERS], {
    help: "Who writes the notes. builtin uses no model; any other is sent a digest of each session.",
  }),
  model: text("", { help: "The provider's model. Empty means the provider's default." }),
  baseUrl: text("", { ...ADDRESS, help: "The provider's address, usually ending in /v1. Empty means its usual one." }),
  apiKey: text("", { ...HEADER, secret: true, help: "The provider's key. It is never sent to another provider." }),
  mode: text("code", {
    pattern: /^[\w-]+$/,
    expects: "a mode's name, such as code or code--es",
    help: "What the model looks for, and in which language it writes: code, email-investigation, code--es, or your own.",
  }),
  observeImages: flag(false, {
    help: "Also send the model a session's screenshots. Images cannot be scrubbed of secrets. Only notes are stored.",
  }),
  modelWindow: integer(0, [0, 10_000_000], {
    help: "The model's context window in tokens, which bounds each request. 0 means the provider's usual one.",
  }),
  dailyTokenBudget: integer(1_000_000, [0, 1_000_000_000], {
    help: "The most tokens, in and out, that the observer spends in a day. 0 spends none.",
  }),
  quotaStopPercent: integer(95, [1, 100], {
    help: "Pause the observer once this much of a Claude or Codex subscription's window is used.",
  }),
  maxConcurrentAgents: integer(2, [1, 16], {
    help: "The most model requests under way at once, each for another project.",
  }),
  llmTimeoutMs: integer(180_000, [100, 3_600_000], { help: "How long one model request may take." }),
  fallbackProvider: choice("none", ["none", ...MODEL_PROVIDERS], {
    help: "The provider to use while the first one is paused or failing.",
  }),
  fallbackModel: text("", { help: "As model, for the fallback." }),
  fallbackBaseUrl: text("", { ...ADDRESS, help: "As baseUrl, for the fallback." }),
  fallbackApiKey: text("", { ...HEADER, secret: true, help: "As apiKey, for the fallback." }),
  claudeCodePath: text("", { help: "The claude executable. Empty means the one on PATH." }),
  codexPath: text("", { help: "The codex executable. Empty means the one on PATH." }),
  openrouterSiteUrl: text("", { ...HEADER, help: "The site that OpenRouter credits the requests to." }),
  openrouterAppName: text("mem", { ...HEADER, help: "The app name that OpenRouter shows for the requests." }),
};
