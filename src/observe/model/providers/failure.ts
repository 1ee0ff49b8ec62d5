/** Tells a provider's failures apart. A status alone misleads: a bad key can be 400, 401 or 403, and no money 400, 402 or 429. */
import { MemError } from "../../../core/errors.ts";

export type FailureKind =
  | "key"
  | "credit"
  | "model"
  /** A wrong address, or a client that does not start. */
  | "setup"
  | "rate"
  /** A subscription's window or a daily allowance is used up. */
  | "quota"
  | "outage"
  | "hang"
  | "overflow"
  | "garbage"
  /** This request was turned down, as by moderation. */
  | "refused";

export class Failure extends MemError {
  constructor(
    readonly kind: FailureKind,
    message: string,
    /** When the provider said to come back, and the window that it said it has. */
    readonly hints: { retryAt?: number; window?: number } = {},
  ) {
    super(message);
  }
}

/** The first row whose words are in the body decides; after them, the first whose status matches. */
const SIGNS: [FailureKind, RegExp | undefined, ...number[]][] = [
  // One request is more than a minute's allowance. It is called a rate limit, but no wait would help.
  ["overflow", /Request too large for .{0,200}tokens per min/],
  ["rate", /in_flight_budget_exhausted|rate_limit_exceeded|slow_down/],
  [
    "overflow",
    /context[_ ](?:length|window|size)|prompt is too long|request_too_large|input token count|Trying to keep the first/i,
    413,
  ],
  [
    "credit",
    /insufficient[_ ](?:quota|balance|credits)|credit[_ ]balance|spend_limit|usage_limit_exceeded|API usage limits|billing_error|limit: 0\b|quota exceeded\. check/i,
    402,
  ],
  ["quota", /usage_limit_reached|hit your .{0,30}limit|PerDay/],
  ["refused", /moderation|guardrail|flagged|content_(?:filter|policy)/i],
  ["key", /valid API key|API key not valid|invalid_api_key|not logged in|anthropic-workspace-id/i, 401, 403],
  ["setup", /Unexpected endpoint|not_supported_error/, 301, 302, 303, 307, 308, 405, 501],
  [
    "model",
    /model_not_found|supported API model names|end of life|not a valid model|model is not supported/i,
    404,
    410,
  ],
  ["rate", undefined, 429],
  ["hang", undefined, 408, 504],
];

function readRetryTime(body: string, retryAfter: string | null | undefined): number | undefined {
  const seconds = retryAfter || /(?:"retryDelay":\s*"|retry in |try again in )([\d.]+)s/i.exec(body)?.[1];
  const time = seconds && (/^[\d.]+$/.test(seconds) ? Date.now() + Number(seconds) * 1000 : Date.parse(seconds));
  return time || undefined;
}

/** `body` is all that the provider said, and `message` the part of it that is for people. A `status` of 0 is none. */
export function classify(status: number, body: string, message: string, retryAfter?: string | null): Failure {
  const sign =
    SIGNS.find(([, words]) => words?.test(body)) ?? SIGNS.find(([, , ...statuses]) => statuses.includes(status));
  const kind = sign?.[0] ?? (status >= 400 && status < 500 && status !== 409 ? "refused" : "outage");
  const window = /(?:"n_ctx":\s*|context length (?:is|of)(?: only)? |\(TPM\): Limit )(\d+)/.exec(body)?.[1];
  return new Failure(kind, status ? `HTTP ${status}: ${message}` : message, {
    // Gemini names a wait of seconds even when it is the day's quota that ran out.
    retryAt: readRetryTime(kind === "quota" ? "" : body, retryAfter),
    window: window ? Number(window) : undefined,
  });
}

const LIMIT_NOTICE =
  /(?:reached|hit|exceeded) (?:your|the) .{0,30}(?:limit|quota)|(?:limit|quota) (?:reached|exceeded)|credit balance/i;

/** Some gateways give a refusal as the model's own words, with a success status. An answer that cites a memory is none. */
export const isLimitNotice = (text: string): boolean =>
  text.length < 400 && LIMIT_NOTICE.test(text) && !/#\d/.test(text);
