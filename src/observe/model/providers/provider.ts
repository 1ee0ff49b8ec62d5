/** What every provider is given, and gives back. */
import type { ProviderName } from "../../../settings/observer.ts";
import type { Preset } from "./presets.ts";

export interface Endpoint {
  name: ProviderName;
  model: string;
  /** The base URL, or a client's executable. */
  address: string;
  /** Empty when it has none, or none that belongs to it. */
  key: string;
  headers: Record<string, string>;
  timeoutMs: number;
}

/** What a server turned out to want, where that differs from its preset. */
export type Dialect = Pick<Preset, "format" | "limitField" | "textOnly">;

export interface Prompt {
  system: string;
  /** Scrubbed text only. */
  user: string;
  /** A JSON schema. Without one the reply is plain text. */
  schema?: object;
}

export interface Image {
  mediaType: string;
  base64: string;
}

export interface Question extends Prompt {
  replyTokens: number;
  images?: Image[];
}

/** One window of a subscription. */
export interface Quota {
  percent: number;
  resetsAt: number;
}

export interface Answer {
  text: string;
  /** As the provider reported them; 0 when it did not. */
  inputTokens: number;
  outputTokens: number;
  /** Why the reply stopped early, if it did. */
  stopped?: "length" | "filter";
  quotas?: Quota[];
}

/** Asks once, or throws a `Failure`. It notes in `dialect` what it learns about the server. */
export type Ask = (endpoint: Endpoint, question: Question, dialect: Dialect) => Promise<Answer>;
