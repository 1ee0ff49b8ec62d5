import { choice, flag, text } from "./declare.ts";

export const embedding = {
  embedding: choice("local", {
    choices: ["local", "endpoint", "none"],
    help: "How search finds meaning. local downloads a 48 MB model once; endpoint sends text to embeddingBaseUrl.",
  }),
  embeddingFolder: text("", {
    pattern: /^(?:[~/\\]|[a-z]:)/i,
    expects: "an absolute path",
    help: "A folder with tokenizer.json and model.safetensors, for local to use instead of the download.",
  }),
  embeddingBaseUrl: text("", {
    pattern: /^https?:\/\/[^\s@?#]+$/i,
    expects: "an http or https address with no password or query",
    help: "The address of an OpenAI-compatible embedding server, usually ending in /v1.",
  }),
  embeddingModel: text("", { help: "The model to ask that server for." }),
  embeddingApiKey: text("", {
    pattern: /^[ -~]+$/,
    expects: "one line of ASCII text",
    secret: true,
    help: "That server's key, if it needs one.",
  }),
  sqliteVec: flag(true, { help: "Scan vectors with sqlite-vec where it loads. The results are the same without it." }),
};
