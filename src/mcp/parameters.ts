/** Each parameter is declared to the host strictly, and read as leniently as agents really write it. */
import * as v from "valibot";
import { UsageError } from "../core/errors.ts";
import { clip } from "../core/text.ts";

const LIST_ITEMS = 200;
/** Each path in one string. A comma inside a glob's braces does not end one. */
export const PATHS = /(?:\{[^{}]*\}|[^,])+/g;

interface Parameter<Value = unknown> {
  /** Its JSON Schema. Keep it short, since it is sent to the model in every turn. */
  declared: object;
  schema: v.GenericSchema<unknown, Value>;
  expects: string;
  required?: true;
}

export type Parameters = Record<string, Parameter>;

export type Arguments<Declared extends Parameters> = {
  [Name in keyof Declared]: v.InferOutput<Declared[Name]["schema"]>;
};

type Optional<Value> = Parameter<Value | undefined>;

const scalar = v.pipe(v.union([v.string(), v.number()]), v.transform(String), v.trim());

export function text(description?: string): Optional<string> {
  return { declared: { type: "string", description }, schema: scalar, expects: "text" };
}

export function count(least: number): Optional<number> {
  const schema = v.pipe(scalar, v.toNumber(), v.safeInteger(), v.minValue(least));
  return { declared: { type: "number" }, schema, expects: `a whole number from ${least} up` };
}

export function flag(description?: string): Optional<boolean> {
  const schema = v.pipe(v.unknown(), v.parseBoolean());
  return { declared: { type: "boolean", description }, schema, expects: "true or false" };
}

export function choice<const Name extends string>(names: readonly Name[]): Optional<Name> {
  const schema = v.pipe(scalar, v.toLowerCase(), v.picklist(names));
  return { declared: { type: "string", enum: names }, schema, expects: `one of ${names.join(", ")}` };
}

/** A list, one value, or values in one string, which may be a JSON array. `item` matches each value in a string. */
export function list(declared: object, item: RegExp = /[^\s,]+/g): Optional<string[]> {
  const split = (typed: string): string[] =>
    (typed.replace(/^\[(.*)\]$/s, "$1").match(item) ?? []).map((part) => part.trim().replace(/^["']|["']$/g, ""));
  const items = v.union([v.array(scalar), v.pipe(scalar, v.transform(split))]);
  return { declared, schema: v.pipe(items, v.maxLength(LIST_ITEMS)), expects: `a list of at most ${LIST_ITEMS}` };
}

/** Ids start at 1, so 0 comes from a model that fills in every parameter. */
const ignoreZero = (typed: string): string | undefined => (typed === "0" ? undefined : typed);

/** A memory's id, which `parseId` reads. */
export function id(description?: string): Optional<string> {
  const schema = v.pipe(scalar, v.transform(ignoreZero));
  return { declared: { type: "number", description }, schema, expects: "a memory id, such as 12" };
}

export function required<Value>(parameter: Optional<Value>): Parameter<Value> {
  return { ...parameter, required: true } as Parameter<Value>;
}

/** `filePath`, `file_path` and `file_paths` are one name. */
const stemName = (name: string): string => name.toLowerCase().replace(/[_-]|s$/g, "");

/** Null and empty values count as left out, since some models fill in every parameter. */
export function readArguments(parameters: Parameters, given: object): { values: object; ignored: string[] } {
  const unread = new Map(Object.entries(given).filter(([, value]) => String(value ?? "").trim() !== ""));
  const values = Object.entries(parameters).map(([name, { schema, expects, required }]) => {
    const key = unread.has(name) ? name : [...unread.keys()].find((other) => stemName(other) === stemName(name));
    if (key === undefined && required) throw new UsageError(`${name} is required, as ${expects}`);
    if (key === undefined) return [name, undefined];
    const result = v.safeParse(schema, unread.get(key));
    if (!result.success)
      throw new UsageError(`${name} must be ${expects}, not ${clip(JSON.stringify(unread.get(key)), 80)}`);
    unread.delete(key);
    return [name, result.output];
  });
  return { values: Object.fromEntries(values), ignored: [...unread.keys()] };
}
