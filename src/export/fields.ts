/** Schemas for values that come from outside. Text is scrubbed first and then bounded, above anything that `mem` stores. */
import * as v from "valibot";
import type { AnyFields } from "../core/memory.ts";
import { clip, hashParts } from "../core/text.ts";
import { scrub } from "../privacy/scrub/scrub.ts";

export const BODY_CHARS = 100_000;
const LINE_CHARS = 4000;
const LIST_ITEMS = 1000;
/** Past these a value is refused unread. Scrubbing must come before cutting, and takes time. */
const MAX_INPUT_CHARS = 1_000_000;
const MAX_INPUT_ITEMS = 100_000;
/** The end of the year 9999. */
const MAX_TIME_MS = 253_402_300_799_999;

type Schema<Value> = v.GenericSchema<unknown, Value>;

export function sanitise(text: string, maxChars: number = LINE_CHARS): string {
  return text && clip(scrub(text), maxChars).toWellFormed();
}

export function sanitiseList(items: string[], maxChars: number = LINE_CHARS): string[] {
  return items.slice(0, LIST_ITEMS).map((item) => sanitise(item, maxChars));
}

const bounded = v.pipe(v.string(), v.maxLength(MAX_INPUT_CHARS));

const cleaned = <Value>(schema: Schema<Value>, clean: (value: Value) => Value): Schema<Value> =>
  v.pipe(schema, v.transform(clean));

export function text(maxChars: number = LINE_CHARS): Schema<string> {
  return cleaned(bounded, (value) => sanitise(value, maxChars));
}

/** The length is checked first, so that the items of an overlong list are not scrubbed. */
export function list<Item>(item: Schema<Item>, maxItems: number = MAX_INPUT_ITEMS): Schema<Item[]> {
  return v.pipe(
    v.custom<unknown[]>((value) => Array.isArray(value) && value.length <= maxItems),
    v.array(item),
  );
}

export function texts(maxChars: number = LINE_CHARS): Schema<string[]> {
  return cleaned(list(bounded), (items) => sanitiseList(items, maxChars));
}

/** As milliseconds these would be the first weeks of 1970, and as seconds they are the years 2001 to 2286. */
const isInSeconds = (value: number): boolean => value >= 1e9 && value < 1e10;

/** Milliseconds since 1970. Seconds, as other programs write them, are taken too. */
export const time: Schema<number> = v.pipe(
  v.number(),
  v.transform((value) => Math.round(isInSeconds(value) ? value * 1000 : value)),
  v.minValue(0),
  v.maxValue(MAX_TIME_MS),
);

/** A merge clock: a time, or the previous clock plus one. A huge value is lowered, so that it can still be counted up. */
export const clock: Schema<number> = v.pipe(v.number(), v.integer(), v.minValue(0), v.toMaxValue(MAX_TIME_MS));

/** A global id, an event's key or a device. */
export const key: Schema<string> = v.pipe(v.string(), v.regex(/^[\w-]{1,100}$/));

/** An id that a host made up. One that holds a secret is replaced whole, so that it stays apart from others. */
export const reference: Schema<string> = cleaned(bounded, (id) => (scrub(id) === id ? id : hashParts(id)));

const FIELD_SHAPES = new Map<string, Schema<unknown>>([
  ...["proved", "quotesForgotten"].map((name) => [name, v.boolean()] as const),
  ["liftedBy", v.object({ quote: text(), time })],
  ...["saidIn", "ran", "edits", "added", "removed", "searchWords"].map((name) => [name, texts()] as const),
]);

/** A role's fields, which are texts but for the few above. One of another shape is left out, and the memory is kept. */
export const roleFields: Schema<AnyFields> = v.pipe(
  v.record(v.pipe(v.string(), v.regex(/^\w{1,40}$/)), v.unknown()),
  v.maxEntries(LIST_ITEMS),
  v.transform((fields) => {
    const parsed = Object.entries(fields).flatMap(([name, value]) => {
      const { success, output } = v.safeParse(FIELD_SHAPES.get(name) ?? text(BODY_CHARS), value);
      return success ? [[name, output]] : [];
    });
    return Object.fromEntries(parsed) as AnyFields;
  }),
);
