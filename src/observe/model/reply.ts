/** Reads a model's reply, keeping whatever is valid in a flawed one. */
import { type ParseError, parse } from "jsonc-parser";
import * as v from "valibot";
import type { Summary } from "../../core/memory.ts";
import { clip, oneLine } from "../../core/text.ts";
import { scrub } from "../../privacy/scrub/scrub.ts";

const REPLY_CHARS = 200_000;
const MAX_OBSERVATIONS = 60;
const MAX_ITEMS = 12;
/** Where JSON may start. A reply that has no usable value at this many places is not worth more looking. */
const MAX_STARTS = 20;

const Line = v.pipe(
  v.union([v.string(), v.number()]),
  v.transform((value) => oneLine(scrub(String(value))).toWellFormed()),
);

/** The valid items of a list. One item alone is a list of one. */
function some<Item>(item: v.GenericSchema<unknown, Item>): v.GenericSchema<unknown, Item[]> {
  return v.pipe(
    v.optional(v.unknown(), []),
    v.transform((value) =>
      [value].flat().flatMap((each) => {
        const result = v.safeParse(item, each);
        return result.success ? [result.output] : [];
      }),
    ),
  );
}

/** Text that a model may also write as a list of sentences. */
function prose(maxChars: number): v.GenericSchema<unknown, string> {
  return v.pipe(
    some(Line),
    v.transform((parts) => clip(parts.join(" ").trim(), maxChars)),
  );
}

function distinct<Item>(item: v.GenericSchema<unknown, Item>): v.GenericSchema<unknown, Item[]> {
  return v.pipe(
    some(item),
    v.transform((items) => [...new Set(items)].filter(Boolean).slice(0, MAX_ITEMS)),
  );
}

/** An object with these keys in any letter case and with any separators, as in `Next_Steps`. A missing one is empty. */
function fields<const Entries extends v.ObjectEntries>(
  entries: Entries,
): v.GenericSchema<unknown, v.InferOutput<v.ObjectSchema<Entries, undefined>>> {
  const plain = (key: string): string => key.toLowerCase().replace(/[^a-z]/g, "");
  return v.pipe(
    v.record(v.string(), v.unknown()),
    v.transform((given) => {
      const values = new Map(Object.entries(given).map(([key, value]) => [plain(key), value]));
      return Object.fromEntries(Object.keys(entries).map((key) => [key, values.get(plain(key))]));
    }),
    v.object(entries),
  );
}

const Id = v.pipe(
  Line,
  v.regex(/^\D{0,9}\d{1,15}\D?$/),
  v.transform((text) => Number(text.replace(/\D/g, ""))),
);

const Claim = fields({
  type: prose(60),
  title: v.pipe(prose(240), v.regex(/\p{L}/u)),
  facts: distinct(prose(400)),
  narrative: prose(1500),
  concepts: distinct(Line),
  files: distinct(Line),
  evidence: distinct(Id),
  supersedes: distinct(Id),
});

/** How a model fills a field that it has nothing to say in. */
const BLANK = /^\P{L}*(?:(?:none|null|nothing|n\/?a)\P{L}*)?$/iu;
const part = v.pipe(
  prose(600),
  v.transform((text) => (BLANK.test(text) ? "" : text)),
);
const Whole = fields({
  observations: v.unknown(),
  summary: some(fields({ request: part, investigated: part, learned: part, completed: part, nextSteps: part })),
});

/** An observation as the model wrote it: scrubbed and bounded, but not yet checked against the events. */
export type Claim = v.InferOutput<typeof Claim>;

export interface Reply {
  claims: Claim[];
  summary?: Summary;
  /** It broke off, so it may have had more to say about the last turns. */
  cut: boolean;
}

/** The first value in the text, whatever follows it. One that breaks off is read as far as it goes. */
function firstValue(text: string): { value: unknown; cut: boolean } {
  try {
    const whole = text.slice(0, text.lastIndexOf(text.startsWith("{") ? "}" : "]") + 1);
    return { value: Bun.JSON5.parse(whole), cut: false };
  } catch {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, { allowTrailingComma: true });
    return { value, cut: errors.some(({ offset }) => offset >= text.length) };
  }
}

/** A small model that is caught in a loop writes one observation again and again, sometimes under new titles. */
function withoutRepeats(claims: Claim[]): Claim[] {
  const same = (a: Claim, b: Claim): boolean =>
    a.title.toLowerCase() === b.title.toLowerCase() ||
    (a.narrative !== "" && a.narrative === b.narrative && a.facts.length > 1 && Bun.deepEquals(a.facts, b.facts));
  return claims.filter((claim, index) => claims.findIndex((other) => same(claim, other)) === index);
}

function replyIn(text: string): Reply | undefined {
  const { value, cut } = firstValue(text);
  const whole = v.safeParse(Whole, value);
  if (!whole.success) return undefined;
  const summary = cut ? undefined : whole.output.summary.find((parts) => Object.values(parts).some(Boolean));
  const given = [
    whole.output.observations === undefined && !summary ? value : (whole.output.observations ?? []),
  ].flat();
  // The item that the reply broke off in may end in the middle of a value.
  const complete = cut && !/["']summary["']\s*:/i.test(text) ? given.slice(0, -1) : given;
  const claims = withoutRepeats(v.parse(some(Claim), complete.slice(0, MAX_OBSERVATIONS)));
  return claims.length > 0 || (given.length === 0 && !cut) ? { claims, summary, cut } : undefined;
}

const NOTHING =
  /^\[\s*\]$|\bnothing (?:\w+ ){0,3}(?:worth|to (?:record|remember|note|keep))|\bno (?:\w+ )?observations/i;

/** Undefined when nothing in it can be used. A reply that says there is nothing to record has no claims. */
export function readReply(raw: string): Reply | undefined {
  const text = raw
    .slice(0, REPLY_CHARS)
    .replace(/^(?:(?!\s*[[{`])[\s\S]*?<\/think(?:ing)?>|\s*<think(?:ing)?>[\s\S]*)/i, "")
    .replace(/^\s*```\w*|```\s*$/g, "")
    .trim();
  let empty: Reply | undefined;
  for (const { index } of text.matchAll(/\{\s*["'a-z]|\[\s*\{/gi).take(MAX_STARTS)) {
    try {
      const reply = replyIn(text.slice(index));
      if (reply && reply.claims.length > 0) return reply;
      empty ??= reply;
    } catch {
      // Nested deeper than the parser's stack, which no real reply is.
    }
  }
  return empty ?? (text.length < 300 && NOTHING.test(text) ? { claims: [], cut: false } : undefined);
}
