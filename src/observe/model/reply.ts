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

/** The values that have this shape. */
export function keepValid<Item>(values: unknown[], shape: v.GenericSchema<unknown, Item>): Item[] {
  return values.map((value) => v.safeParse(shape, value)).flatMap((result) => (result.success ? [result.output] : []));
}

/** The valid items of a list. One item alone is a list of one. */
function validItems<Item>(item: v.GenericSchema<unknown, Item>): v.GenericSchema<unknown, Item[]> {
  return v.pipe(
    v.optional(v.unknown(), []),
    v.transform((value) => keepValid([value].flat(), item)),
  );
}

/** Text that a model may also write as a list of sentences. */
function prose(maxChars: number): v.GenericSchema<unknown, string> {
  return v.pipe(
    validItems(Line),
    v.transform((parts) => clip(parts.join(" ").trim(), maxChars)),
  );
}

function distinctItems<Item>(item: v.GenericSchema<unknown, Item>): v.GenericSchema<unknown, Item[]> {
  return v.pipe(
    validItems(item),
    v.transform((items) => [...new Set(items)].filter(Boolean).slice(0, MAX_ITEMS)),
  );
}

/** An object with these keys in any letter case and with any separators, as in `Next_Steps`. A missing one is empty. */
function looseFields<const Entries extends v.ObjectEntries>(
  entries: Entries,
): v.GenericSchema<unknown, v.InferOutput<v.ObjectSchema<Entries, undefined>>> {
  return v.pipe(
    v.record(v.string(), v.unknown()),
    v.transform((given) => {
      const values = new Map(Object.entries(given).map(([key, value]) => [simplify(key), value]));
      return Object.fromEntries(Object.keys(entries).map((key) => [key, values.get(simplify(key))]));
    }),
    v.object(entries),
  );
}

const Id = v.pipe(
  Line,
  v.regex(/^\D{0,9}\d{1,15}\D?$/),
  v.transform((text) => Number(text.replace(/\D/g, ""))),
);

/** Spelled in any case and with any separators, as in `Dead End`. */
export const simplify = (name: string): string => name.toLowerCase().replace(/[^\p{L}\d]/gu, "");
const Name = v.pipe(prose(60), v.transform(simplify));

const Claim = looseFields({
  id: Name,
  role: Name,
  type: Name,
  title: v.pipe(prose(300), v.regex(/\p{L}/u)),
  quote: prose(1000),
  facts: distinctItems(prose(300)),
  narrative: prose(600),
  keywords: distinctItems(prose(60)),
  concepts: distinctItems(Name),
  files: distinctItems(Line),
  evidence: distinctItems(Id),
  supersedes: distinctItems(Id),
});

const Update = looseFields({
  id: Id,
  status: Name,
  reason: prose(200),
  quote: prose(1000),
  evidence: distinctItems(Id),
});

/** How a model fills a field that it has nothing to say in. */
const BLANK = /^\P{L}*(?:(?:none|null|nothing|n\/?a)\P{L}*)?$/iu;
const part = v.pipe(
  prose(600),
  v.transform((text) => (BLANK.test(text) ? "" : text)),
);
const Whole = looseFields({
  observations: v.unknown(),
  updates: validItems(Update),
  ranking: validItems(Name),
  summary: validItems(
    looseFields({ request: part, investigated: part, learned: part, completed: part, nextSteps: part }),
  ),
});

/** As the model wrote them: scrubbed and bounded, but not yet checked against the events. */
export type Claim = v.InferOutput<typeof Claim>;
export type Update = v.InferOutput<typeof Update>;

export interface Reply {
  claims: Claim[];
  updates: Update[];
  /** The numbers of stored notes and the ids of claims, most needed first. */
  ranking: string[];
  summary?: Summary;
  /** It broke off, so it may have had more to say about the last turns. */
  cut: boolean;
}

/** The first value in the text, whatever follows it. One that breaks off is read as far as it goes. */
function parseFirstValue(text: string): { value: unknown; cut: boolean } {
  try {
    const whole = text.slice(0, text.lastIndexOf(text.startsWith("{") ? "}" : "]") + 1);
    return { value: Bun.JSON5.parse(whole), cut: false };
  } catch {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, { allowTrailingComma: true });
    return { value, cut: errors.some(({ offset }) => offset >= text.length) };
  }
}

function parseReply(text: string): Reply | undefined {
  const { value, cut } = parseFirstValue(text);
  const whole = v.safeParse(Whole, value);
  if (!whole.success) return undefined;
  const { observations, updates, ranking } = whole.output;
  const summary = whole.output.summary.find((parts) => Object.values(parts).some(Boolean));
  const isBare = observations === undefined && !summary && updates.length + ranking.length === 0;
  const given = [isBare ? value : (observations ?? [])].flat();
  // The item that the reply broke off in may end in the middle of a value.
  const complete = cut && !/["'](?:updates|summary)["']\s*:/i.test(text) ? given.slice(0, -1) : given;
  const all = v.parse(validItems(Claim), complete.slice(0, MAX_OBSERVATIONS));
  // A small model that is caught in a loop writes one observation again and again.
  const claims = [...Map.groupBy(all, ({ title }) => title.toLowerCase()).values()].map(([first]) => first as Claim);
  if (claims.length === 0 && (given.length > 0 || cut)) return undefined;
  return cut ? { ...EMPTY, claims, cut } : { claims, updates, ranking, summary, cut };
}

const EMPTY: Reply = { claims: [], updates: [], ranking: [], cut: false };
const NOTHING =
  /^\[\s*\]$|\bnothing (?:\w+ ){0,3}(?:worth|to (?:record|remember|note|keep))|\bno (?:\w+ )?observations/i;

export function removeThinking(text: string): string {
  return text.replace(/^(?:(?!\s*[[{`])[\s\S]*?<\/think(?:ing)?>|\s*<think(?:ing)?>[\s\S]*)/i, "").trim();
}

/** Undefined when nothing in it can be used. A reply that says there is nothing to record has no claims. */
export function readReply(raw: string): Reply | undefined {
  const text = removeThinking(raw.slice(0, REPLY_CHARS))
    .replace(/^\s*```\w*|```\s*$/g, "")
    .trim();
  let empty: Reply | undefined;
  for (const { index } of text.matchAll(/\{\s*["'a-z]|\[\s*\{/gi).take(MAX_STARTS)) {
    try {
      const reply = parseReply(text.slice(index));
      if (reply && reply.claims.length > 0) return reply;
      empty ??= reply;
    } catch {
      // Nested deeper than the parser's stack, which no real reply is.
    }
  }
  return empty ?? (text.length < 300 && NOTHING.test(text) ? EMPTY : undefined);
}
