/** What every provider is asked, what it answers, and how it fails. */
import { MemError } from "../../../core/errors.ts";

/** `data` is base64. The names are those of Claude's image blocks. */
export type Image = { media_type: string; data: string };

export interface Question {
  system: string;
  /** Scrubbed text only. */
  user: string;
  /** A JSON schema. Without one the reply is plain text. */
  schema?: object;
  replyTokens: number;
  images?: Image[];
}

export interface Answer {
  text: string;
  /** As the provider reported them; 0 when it did not. */
  inputTokens: number;
  outputTokens: number;
  /** Why the reply stopped early, if it did. */
  stopped?: "length" | "filter";
}

/** Only the user can mend these. `setup` is a wrong address, or a client that does not start. */
export const USER_FAULTS = ["key", "credit", "model", "setup"] as const;
/** Another request may succeed. `garbage` is an unusable reply, and `refused` a request turned down, as by moderation. */
export const REQUEST_FAULTS = ["overflow", "garbage", "refused"] as const;
/** The other four pass with time. `quota` is a subscription's or a day's allowance. */
export type FailureKind = (typeof USER_FAULTS | typeof REQUEST_FAULTS)[number] | "rate" | "quota" | "outage" | "hang";

export class Failure extends MemError {
  constructor(
    readonly kind: FailureKind,
    message: string,
    /** When the provider said to come back, and the context window that it said it has. */
    readonly hints: { retryAt?: number; window?: number } = {},
  ) {
    super(message);
  }
}

const OVERFLOW =
  /context[_ ](?:length|window|size)|prompt is too long|request_too_large|input token count|Trying to keep the first/i;
const NAMED_WINDOW = /(?:"n_ctx":\s*|context length (?:is|of)(?: only)? |\(TPM\): Limit )(\d+)/;
const NO_CREDIT =
  /insufficient[_ ](?:quota|balance|credits)|credit[_ ]balance|spend_limit|usage_limit_exceeded|API usage limits|billing_error|limit: 0\b|quota exceeded\. check/i;
const NO_MODEL = /model_not_found|supported API model names|end of life|not a valid model|model is not supported/i;

/** Words decide before statuses, because a bad key can be 400, 401 or 403, and no money 400, 402 or 429. */
const SIGNS: [kind: FailureKind, words: RegExp | undefined, ...statuses: number[]][] = [
  // One request is more than a minute's allowance. It is called a rate limit, but no wait would help.
  ["overflow", /Request too large for .{0,200}tokens per min/],
  ["rate", /in_flight_budget_exhausted|rate_limit_exceeded|slow_down/],
  ["overflow", OVERFLOW, 413],
  ["credit", NO_CREDIT, 402],
  ["quota", /usage_limit_reached|hit your .{0,30}limit|PerDay/],
  ["refused", /moderation|guardrail|flagged|content_(?:filter|policy)/i],
  ["key", /valid API key|API key not valid|invalid_api_key|not logged in|anthropic-workspace-id/i, 401, 403],
  ["setup", /Unexpected endpoint|not_supported_error/, 301, 302, 303, 307, 308, 405, 501],
  ["model", NO_MODEL, 404, 410],
  ["rate", undefined, 429],
  ["hang", undefined, 408, 504],
];

function readRetryTime(body: string, retryAfter: string | null | undefined): number | undefined {
  const seconds = retryAfter || /(?:"retryDelay":\s*"|retry in |try again in )([\d.]+)s/i.exec(body)?.[1];
  const time = seconds && (/^[\d.]+$/.test(seconds) ? Date.now() + Number(seconds) * 1000 : Date.parse(seconds));
  return time || undefined;
}

/** The words for people in an error, however its provider wraps them. The rest may repeat the request. */
function findMessage(error: unknown): string {
  if (typeof error === "string") return error || "no reason given";
  const fields = (error ?? {}) as Record<string, unknown>;
  return findMessage(fields[0] ?? fields.error ?? fields.message ?? fields.detail ?? fields.msg ?? "");
}

/** `error` is all that the provider said, as text or as parsed JSON. A `status` of 0 is none. */
export function classify(status: number, error: unknown, headers?: Headers): Failure {
  const [body, message] = [typeof error === "string" ? error : JSON.stringify(error), findMessage(error)];
  const sign =
    SIGNS.find(([, words]) => words?.test(body)) ?? SIGNS.find(([, , ...statuses]) => statuses.includes(status));
  const kind = sign?.[0] ?? (status >= 400 && status < 500 && status !== 409 ? "refused" : "outage");
  const window = Number(NAMED_WINDOW.exec(body)?.[1]) || undefined;
  // Gemini names a wait of seconds even when it is the day's quota that ran out.
  const retryAt = readRetryTime(kind === "quota" ? "" : body, headers?.get("retry-after"));
  return new Failure(kind, status ? `HTTP ${status}: ${message}` : message, { retryAt, window });
}
