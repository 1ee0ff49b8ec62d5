/** Reads a model's reply, keeping whatever is valid in a flawed one. */
import { type ParseError, parse } from "jsonc-parser";
import { attempt } from "../../core/errors.ts";
import { SUMMARY_FIELDS, type Summary } from "../../core/memory.ts";
import { clip, oneLine } from "../../core/text.ts";
import { scrub } from "../../privacy/scrub/scrub.ts";

const REPLY_CHARS = 200_000;
const MAX_OBSERVATIONS = 60;
const MAX_ITEMS = 12;
/** How many of the places where JSON may start are tried. */
const MAX_JSON_STARTS = 20;
/** How a model fills a field that it has nothing to say in. */
const BLANK = /^\P{L}*(?:(?:none|null|nothing|n\/?a)\P{L}*)?$/iu;
const NOTHING_TO_RECORD =
  /^\[\s*\]$|\bnothing (?:\w+ ){0,3}(?:worth|to (?:record|remember|note|keep))|\bno (?:\w+ )?observations/i;

/** In lower case and without separators, so that `Dead End` equals `dead-end`. */
export const simplify = (name: string): string => name.toLowerCase().replace(/[^\p{L}\d]/gu, "");

/** A reader never fails. Of a value that it cannot use, it makes "", 0 or an empty list. */
type Reader<Value> = (given: unknown) => Value;

/** One item alone counts as a list of one. */
const toList: Reader<unknown[]> = (given) => [given ?? []].flat();
const line: Reader<string> = (given) =>
  typeof given === "string" || typeof given === "number" ? oneLine(scrub(String(given))).toWellFormed() : "";
const name: Reader<string> = (given) => simplify(prose(60)(given));
/** Written as `3`, `"#3"` or `"[3]"`. */
const number: Reader<number> = (given) => Number(/^\D{0,9}(\d{1,15})\D?$/.exec(line(given))?.[1] ?? 0);

/** Text that a model may also write as a list of sentences. */
function prose(maxChars: number): Reader<string> {
  return (given) => clip(oneLine(toList(given).map(line).join(" ")), maxChars);
}

function distinct<Item>(read: Reader<Item>): Reader<Item[]> {
  return (given) => [...new Set(toList(given).map(read))].filter(Boolean).slice(0, MAX_ITEMS);
}

/** An object with these keys, which the model may spell in another way, as in `Next_Steps`. */
function object<Shape>(readers: { [Key in keyof Shape]: Reader<Shape[Key]> }): Reader<Shape> {
  return (given) => {
    const values = new Map(Object.entries(given ?? {}).map(([key, value]) => [simplify(key), value]));
    const fields = Object.entries<Reader<unknown>>(readers);
    return Object.fromEntries(fields.map(([key, read]) => [key, read(values.get(simplify(key)))])) as Shape;
  };
}

const numbers = distinct(number);
const readClaim = object({
  id: name,
  role: name,
  type: name,
  title: prose(300),
  quote: prose(1000),
  facts: distinct(prose(300)),
  narrative: prose(600),
  keywords: distinct(prose(60)),
  concepts: distinct(name),
  files: distinct(line),
  evidence: numbers,
  supersedes: numbers,
});
const readUpdate = object({ id: number, status: name, reason: prose(200), quote: prose(1000), evidence: numbers });
const readPart: Reader<string> = (given) => prose(600)(given).replace(BLANK, "");
const readSummary = object(Object.fromEntries(SUMMARY_FIELDS.map((field) => [field, readPart]))) as Reader<Summary>;
const readWhole = object({
  observations: (given) => given,
  updates: (given) => toList(given).map(readUpdate),
  ranking: (given = []) => [given].flat().map(name),
  summary: (given) => toList(given).map(readSummary),
});

/** An observation as the model wrote it: scrubbed and bounded, but not yet checked against the events. */
export type Claim = ReturnType<typeof readClaim>;
export type Update = ReturnType<typeof readUpdate>;

export interface Reply {
  claims: Claim[];
  updates: Update[];
  /** The numbers of stored notes and the ids of claims, most needed first. */
  ranking: string[];
  summary?: Summary;
  /** The reply broke off, so the model may have had more to say about the last turns. */
  cut: boolean;
}

const EMPTY: Reply = { claims: [], updates: [], ranking: [], cut: false };

/** The first value in the text, whatever follows it. One that breaks off is read as far as it goes. */
function parseFirstValue(text: string): { value: unknown; cut: boolean } {
  const whole = text.slice(0, text.lastIndexOf(text.startsWith("{") ? "}" : "]") + 1);
  const strict: unknown = attempt(() => Bun.JSON5.parse(whole));
  if (strict !== undefined) return { value: strict, cut: false };
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  return { value, cut: errors.some(({ offset }) => offset >= text.length) };
}

function parseReply(text: string): Reply | undefined {
  const { value, cut } = parseFirstValue(text);
  const { observations, ranking, ...whole } = readWhole(value);
  const updates = whole.updates.filter(({ id }) => id);
  const summary = whole.summary.find((parts) => Object.values(parts).some(Boolean));
  // With none of the four keys, the value itself is taken for the observations.
  const isBare = observations === undefined && !summary && updates.length + ranking.length === 0;
  const given = isBare ? [value].flat() : toList(observations);
  // The item that the reply broke off in may end in the middle of a value.
  const complete = cut && !/["'](?:updates|summary)["']\s*:/i.test(text) ? given.slice(0, -1) : given;
  const all = complete.slice(0, MAX_OBSERVATIONS).map(readClaim);
  // A small model that is caught in a loop writes one observation again and again.
  const byTitle = Map.groupBy(all, ({ title }) => title.toLowerCase());
  const claims = [...byTitle].flatMap(([title, copies]) => (/\p{L}/u.test(title) ? copies.slice(0, 1) : []));
  if (claims.length === 0 && (given.length > 0 || cut)) return undefined;
  return cut ? { ...EMPTY, claims, cut } : { claims, updates, ranking, summary, cut };
}

export function removeThinking(text: string): string {
  return text.replace(/^(?:(?!\s*[[{`])[\s\S]*?<\/think(?:ing)?>|\s*<think(?:ing)?>[\s\S]*)/i, "").trim();
}

/** Undefined when nothing in it can be used. A reply that says there is nothing to record has no claims. */
export function readReply(raw: string): Reply | undefined {
  const unfenced = removeThinking(raw.slice(0, REPLY_CHARS)).replace(/^```\w*|```$/g, "");
  const text = unfenced.trim();
  let empty: Reply | undefined;
  for (const { index } of text.matchAll(/\{\s*["'a-z]|\[\s*\{/gi).take(MAX_JSON_STARTS)) {
    // It throws on text that is nested deeper than the parser's stack, which no real reply is.
    const reply = attempt(() => parseReply(text.slice(index)));
    if (reply && reply.claims.length > 0) return reply;
    empty ??= reply;
  }
  return empty ?? (text.length < 300 && NOTHING_TO_RECORD.test(text) ? EMPTY : undefined);
}
