import * as v from "valibot";

interface About {
  help: string;
  /** Masked wherever it is shown. */
  secret?: boolean;
}

/** One setting. Its schema accepts the typed value and the string that a variable or a command line gives. */
export interface Setting<Value = unknown> extends About {
  form: "switch" | "number" | "text" | "choice" | "list";
  fallback: Value;
  /** What a valid value is, to finish the sentence "it must be …". */
  expects: string;
  choices?: readonly string[];
  /** Built on demand, because a hook validates only the few settings that the user set. */
  schema(): v.GenericSchema<unknown, Value>;
}

const word = (): v.GenericSchema<unknown, string> =>
  v.pipe(v.union([v.string(), v.number(), v.boolean()]), v.transform(String), v.trim());

const ON = ["true", "1", "yes", "on"];
const OFF = ["false", "0", "no", "off"];

export function flag(fallback: boolean, about: About): Setting<boolean> {
  return {
    ...about,
    form: "switch",
    fallback,
    expects: "true or false",
    schema: () =>
      v.pipe(
        word(),
        v.toLowerCase(),
        v.picklist([...ON, ...OFF]),
        v.transform((value) => ON.includes(value)),
      ),
  };
}

export function integer(fallback: number, about: About & { min: number; max: number }): Setting<number> {
  return {
    ...about,
    form: "number",
    fallback,
    expects: `a whole number from ${about.min} to ${about.max}`,
    schema: () => v.pipe(word(), v.digits(), v.transform(Number), v.minValue(about.min), v.maxValue(about.max)),
  };
}

export function text(fallback: string, about: About & { pattern?: RegExp; expects?: string }): Setting<string> {
  return {
    expects: "text",
    ...about,
    form: "text",
    fallback,
    schema: () =>
      v.pipe(
        word(),
        v.check((value) => value === "" || (about.pattern?.test(value) ?? true)),
      ),
  };
}

export function choice<const Choice extends string>(
  fallback: NoInfer<Choice>,
  about: About & { choices: readonly Choice[] },
): Setting<Choice> {
  return {
    ...about,
    form: "choice",
    fallback,
    expects: `one of ${about.choices.join(", ")}`,
    schema: () => v.pipe(word(), v.toLowerCase(), v.picklist(about.choices)),
  };
}

/** Splits on commas outside braces, so that a glob such as `~/{a,b}/*` stays whole. */
export function splitList(value: string): unknown {
  return /^\s*\[\s*["\]]/.test(value)
    ? v.safeParse(v.pipe(v.string(), v.parseJson()), value).output
    : value.split(/,(?![^{]*\})/);
}

export function list(fallback: string[], about: About & { pattern?: RegExp; expects?: string }): Setting<string[]> {
  return {
    expects: "a list, as a JSON array or separated by commas",
    ...about,
    form: "list",
    fallback,
    schema: () =>
      v.pipe(
        v.unknown(),
        v.transform((value) => (typeof value === "string" ? splitList(value) : value)),
        v.array(word()),
        v.filterItems((item) => item !== ""),
        v.everyItem((item) => about.pattern?.test(item) ?? true),
      ),
  };
}
