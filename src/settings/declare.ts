/** The five forms of a setting. Each parses a JSON value, or the string that a variable or a command line gives. */
import { attempt } from "../core/errors.ts";

export interface Setting<Value = unknown> {
  form: "switch" | "number" | "text" | "choice" | "list";
  fallback: Value;
  help: string;
  /** What a valid value is, to finish the sentence "it must be …". */
  expects: string;
  /** What a text, or each item of a list, must match. */
  pattern?: RegExp;
  /** Masked wherever it is shown. */
  secret?: boolean;
  choices?: readonly string[];
  /** Undefined when the value is not valid. */
  parse(value: unknown): Value | undefined;
}

type About = Pick<Setting, "help" | "pattern" | "secret"> & { expects?: string };

const URL_PATTERN = /^https?:\/\/[^\s@?#]+$/i;
export const ADDRESS = { pattern: URL_PATTERN, expects: "an http or https address with no password or query" };
export const HEADER = { pattern: /^[ -~]+$/, expects: "one line of ASCII text" };

/** Undefined for a list or an object, and for text that is neither empty nor a match of the pattern. */
function toText(value: unknown, pattern?: RegExp): string | undefined {
  const text = typeof value === "object" || value === undefined ? undefined : String(value).trim();
  return !text || (pattern?.test(text) ?? true) ? text : undefined;
}

function parseFlag(value: unknown): boolean | undefined {
  const word = toText(value)?.toLowerCase() ?? "";
  if (["true", "1", "yes", "on"].includes(word)) return true;
  return ["false", "0", "no", "off"].includes(word) ? false : undefined;
}

export function flag(fallback: boolean, about: About): Setting<boolean> {
  return { ...about, form: "switch", fallback, expects: "true or false", parse: parseFlag };
}

export function integer(fallback: number, [min, max]: [number, number], about: About): Setting<number> {
  const parse = (value: unknown): number | undefined => {
    const number = Number(toText(value, /^\d+$/) || Number.NaN);
    return number >= min && number <= max ? number : undefined;
  };
  return { ...about, form: "number", fallback, expects: `a whole number from ${min} to ${max}`, parse };
}

export function text(fallback: string, about: About): Setting<string> {
  return { expects: "text", ...about, form: "text", fallback, parse: (value) => toText(value, about.pattern) };
}

export function choice<const Name extends string>(
  fallback: NoInfer<Name>,
  choices: readonly Name[],
  about: About,
): Setting<Name> {
  const parse = (value: unknown): Name | undefined => choices.find((name) => name === toText(value)?.toLowerCase());
  return { ...about, form: "choice", fallback, choices, expects: `one of ${choices.join(", ")}`, parse };
}

/** Reads a JSON array, or splits on commas outside braces so that a glob such as `~/{a,b}/*` stays whole. */
export function splitList(value: string): unknown {
  return /^\s*\[\s*["\]]/.test(value) ? attempt(() => JSON.parse(value)) : value.split(/,(?![^{]*\})/);
}

export function list(fallback: string[], about: About): Setting<string[]> {
  const parse = (value: unknown): string[] | undefined => {
    const given = typeof value === "string" ? splitList(value) : value;
    const items = Array.isArray(given) ? given.map((item) => toText(item, about.pattern)) : [undefined];
    return items.every((item) => item !== undefined) ? items.filter(Boolean) : undefined;
  };
  return { expects: "a list, as a JSON array or separated by commas", ...about, form: "list", fallback, parse };
}
