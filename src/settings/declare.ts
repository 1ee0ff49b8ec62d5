interface About {
  help: string;
  /** Masked wherever it is shown. */
  secret?: boolean;
  /** What a valid value is, to finish the sentence "it must be …". */
  expects?: string;
  /** What a text, or each item of a list, must match. */
  pattern?: RegExp;
}

export interface Setting<Value = unknown> extends About {
  form: "switch" | "number" | "text" | "choice" | "list";
  fallback: Value;
  expects: string;
  choices?: readonly string[];
  /** Takes the typed value, or the string that a variable or a command line gives. Undefined when it is not valid. */
  parse(value: unknown): Value | undefined;
}

function toText(value: unknown, pattern?: RegExp): string | undefined {
  const text = typeof value === "object" || value === undefined ? undefined : String(value).trim();
  return !text || (pattern?.test(text) ?? true) ? text : undefined;
}

export function flag(fallback: boolean, about: About): Setting<boolean> {
  const parse = (value: unknown): boolean | undefined => {
    const word = toText(value)?.toLowerCase() ?? "";
    if (["true", "1", "yes", "on"].includes(word)) return true;
    return ["false", "0", "no", "off"].includes(word) ? false : undefined;
  };
  return { ...about, form: "switch", fallback, expects: "true or false", parse };
}

export function integer(fallback: number, about: About & { min: number; max: number }): Setting<number> {
  const parse = (value: unknown): number | undefined => {
    const number = Number(toText(value, /^\d+$/) || Number.NaN);
    return number >= about.min && number <= about.max ? number : undefined;
  };
  return { ...about, form: "number", fallback, expects: `a whole number from ${about.min} to ${about.max}`, parse };
}

export function text(fallback: string, about: About): Setting<string> {
  return { expects: "text", ...about, form: "text", fallback, parse: (value) => toText(value, about.pattern) };
}

export function choice<const Choice extends string>(
  fallback: NoInfer<Choice>,
  about: About & { choices: readonly Choice[] },
): Setting<Choice> {
  const parse = (value: unknown): Choice | undefined =>
    about.choices.find((own) => own === toText(value)?.toLowerCase());
  return { ...about, form: "choice", fallback, expects: `one of ${about.choices.join(", ")}`, parse };
}

/** Reads a JSON array, or splits on commas outside braces so that a glob such as `~/{a,b}/*` stays whole. */
export function splitList(value: string): unknown {
  try {
    return /^\s*\[\s*["\]]/.test(value) ? JSON.parse(value) : value.split(/,(?![^{]*\})/);
  } catch {
    return undefined;
  }
}

export function list(fallback: string[], about: About): Setting<string[]> {
  const parse = (value: unknown): string[] | undefined => {
    const given = typeof value === "string" ? splitList(value) : value;
    const items = Array.isArray(given) ? given.map((item) => toText(item, about.pattern)) : [undefined];
    return items.every((item) => item !== undefined) ? items.filter(Boolean) : undefined;
  };
  return { expects: "a list, as a JSON array or separated by commas", ...about, form: "list", fallback, parse };
}
