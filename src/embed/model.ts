/** The model that the settings choose. */
import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { cachePath, expandPath } from "../core/paths.ts";
import type { Settings } from "../settings/all.ts";
import { LAYOUT, openStaticModel, type Related } from "./static.ts";

export interface Model {
  /** Vectors of different names are never compared. */
  name: string;
  /** One vector for each text. All zeros for a text that means nothing to the model. */
  embed(texts: string[], timeoutMs: number): Promise<Int8Array[]>;
  /** Whether a word in lower case is in its vocabulary. */
  knows(word: string): boolean;
  /** Words close in meaning to one in lower case, closest first. */
  related(word: string): Related[];
}

export const DEFAULT_MODEL = "all-MiniLM-L6-v2";
export const MODEL_FILES = ["tokenizer.json", "model.safetensors"] as const;
/** Raise it when the way that text becomes a vector changes, and everything is embedded again. */
const FORMAT = 1;

/** A folder's model gets a new name when its weights change. */
export function localName({ embeddingFolder }: Settings): string {
  if (!embeddingFolder) return `${DEFAULT_MODEL}.${FORMAT}`;
  const folder = expandPath(embeddingFolder);
  const weights = statSync(join(folder, MODEL_FILES[1]), { throwIfNoEntry: false });
  return `${basename(folder)}-${Bun.hash.crc32(`${folder} ${weights?.size} ${weights?.mtimeMs}`).toString(16)}.${FORMAT}`;
}

export function tablePath(settings: Settings, layout: number = LAYOUT): string {
  return cachePath("models", `${localName(settings)}.${layout}.table`);
}

let opened: { path: string; model?: Model } | undefined;

/** The local model, when it is chosen and a drain has prepared it. This never uses the network. */
export function localModel(settings: Settings): Model | undefined {
  if (settings.embedding !== "local") return undefined;
  const path = tablePath(settings);
  if (opened?.path !== path || !opened.model) opened = { path, model: openStaticModel(localName(settings), path) };
  return opened.model;
}

export async function chosenModel(settings: Settings): Promise<Model | undefined> {
  return settings.embedding === "endpoint"
    ? (await import("./endpoint.ts")).endpointModel(settings)
    : localModel(settings);
}
