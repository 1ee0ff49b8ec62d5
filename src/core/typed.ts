/** Reading the value of an option. A bad one is refused with what would be valid. */
import { UsageError } from "./errors.ts";

/** A repeated option arrives as a list. Numbers come from topics that release 0.2.0 saved. */
export type Typed = string | number | (string | number)[];

export const allTyped = (typed: Typed = []): string[] => [typed].flat().map(String);

export const lastTyped = (typed?: Typed): string | undefined => allTyped(typed).at(-1);

/** The one of `choices` that the user typed for `option`. */
export function parseChoice<Choice extends string>(option: string, typed: string, choices: readonly Choice[]): Choice {
  const choice = choices.find((known) => known === typed.toLowerCase());
  if (!choice) throw new UsageError(`${option} cannot be "${typed}". Use one of: ${choices.join(", ")}`);
  return choice;
}

export function parseCount(option: string, typed: Typed | undefined, least: number): number | undefined {
  const text = lastTyped(typed);
  if (text === undefined) return undefined;
  if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
  throw new UsageError(`${option} cannot be "${text}". Use a whole number from ${least} up`);
}
