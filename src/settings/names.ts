import { SETTING_KEYS, SETTINGS, type SettingKey } from "./all.ts";

/** `contextBudget` is `MEM_CONTEXT_BUDGET`. */
export function nameVariable(key: string): string {
  return `MEM_${key.replace(/[A-Z]/g, "_$&").toUpperCase()}`;
}

/** In lower case, without separators or a `MEM_` or `CLAUDE_MEM_` prefix. */
export function plainName(name: string): string {
  return name.toLowerCase().replace(/^(?:claude[_-])?mem[_-]|[\s_.-]/g, "");
}

/** The setting that a name means in any spelling: `contextBudget`, `context-budget` or `MEM_CONTEXT_BUDGET`. */
export function findKey(name: string): SettingKey | undefined {
  if (Object.hasOwn(SETTINGS, name)) return name as SettingKey;
  const plain = plainName(name);
  return SETTING_KEYS.find((key) => key.length === plain.length && key.toLowerCase() === plain);
}

function listPairs(word: string): string[] {
  return Array.from({ length: word.length - 1 }, (_, i) => word.slice(i, i + 2));
}

/** The setting that a mistyped name most likely means, by the letter pairs that they share. */
export function nearestKey(name: string): SettingKey | undefined {
  const typed = listPairs(plainName(name) || " ");
  const likeness = (key: string): number => {
    const own = listPairs(key.toLowerCase());
    return (2 * own.filter((pair) => typed.includes(pair)).length) / (own.length + typed.length);
  };
  return SETTING_KEYS.filter((key) => likeness(key) >= 0.5).sort((a, b) => likeness(b) - likeness(a))[0];
}

export function unknownKeyMessage(name: string): string {
  const nearest = nearestKey(name);
  return `"${name}" is not a setting. ${nearest ? `Did you mean ${nearest}?` : "`mem config` lists them."}`;
}
