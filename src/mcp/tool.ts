/** How a tool is declared. The host gets a strict schema, but agents stray from it, so parsing is lenient. */

import type { Tool as Definition } from "@modelcontextprotocol/sdk/types.js";
import * as v from "valibot";
import { UsageError } from "../core/errors.ts";
import { quoteStart } from "../core/frame.ts";
import { clip } from "../core/text.ts";
import { withConnection } from "./connection.ts";
import type { Caller, StoreCaller } from "./scope.ts";

const LIST_ITEMS = 200;

interface Parameter<Value = unknown> {
  /** Its JSON Schema. Keep it short, since it is sent to the model in every turn. */
  declared: object;
  schema: v.GenericSchema<unknown, Value>;
  expects: string;
  required?: true;
}

type Parameters = Record<string, Parameter>;
type Arguments<Of extends Parameters> = { [Name in keyof Of]: v.InferOutput<Of[Name]["schema"]> };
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

/** A memory's id, which `parseId` reads. Ids start at 1, so 0 comes from a model that fills in every parameter. */
export function id(description?: string): Optional<string> {
  const ignoreZero = v.transform((typed: string) => (typed === "0" ? undefined : typed));
  const schema = v.pipe(scalar, ignoreZero);
  return { declared: { type: "number", description }, schema, expects: "a memory id, such as 12" };
}

export function required<Value>(parameter: Optional<Value>): Parameter<Value> {
  return { ...parameter, required: true } as Parameter<Value>;
}

/** `filePath`, `file_path` and `file_paths` are one name. */
const stemName = (name: string): string => name.toLowerCase().replace(/[_-]|s$/g, "");

/** Null and empty values count as left out, since some models fill in every parameter. */
function readArguments(parameters: Parameters, given: object): { values: object; ignored: string[] } {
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

type Tool = { definition: Definition; call(given: Record<string, unknown>, caller: Caller): Promise<string> };

interface Declaration<Declared extends Parameters, Context> {
  name: string;
  description: string;
  parameters: Declared;
  /** Hosts ask the user before they run a tool that writes. */
  writes?: true;
  run(values: Arguments<Declared>, caller: Context): string | Promise<string>;
}

export function tool<Declared extends Parameters>(declaration: Declaration<Declared, Caller>): Tool {
  const { name, description, parameters, writes, run } = declaration;
  const names = Object.keys(parameters);
  const required = names.filter((key) => parameters[key]?.required);
  const properties = Object.fromEntries(Object.entries(parameters).map(([key, { declared }]) => [key, declared]));
  const inputSchema = { type: "object" as const, properties, ...(required.length > 0 && { required }) };
  const annotations = writes ? { destructiveHint: false, openWorldHint: false } : { readOnlyHint: true };
  async function call(given: Record<string, unknown>, caller: Caller): Promise<string> {
    const { values, ignored } = readArguments(parameters, given);
    const reply = await run(values as Arguments<Declared>, caller);
    if (ignored.length === 0) return reply;
    return `${reply}\nIgnored: ${quoteStart(ignored.join(", "), 200)}. The parameters of ${name} are ${names.join(", ")}.`;
  }
  return { definition: { name, description, inputSchema, annotations }, call };
}

/** A tool that runs with the store open. */
export function storeTool<Declared extends Parameters>({ run, ...rest }: Declaration<Declared, StoreCaller>): Tool {
  return tool({ ...rest, run: (values, caller) => withConnection((db) => run(values, { ...caller, db })) });
}
