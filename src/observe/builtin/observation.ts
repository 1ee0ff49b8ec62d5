import type { Observation } from "../../core/memory.ts";
import { clip, oneLine } from "../../core/text.ts";
import { fit } from "./sentence.ts";
import { baseName } from "./shell.ts";

type Essentials = Pick<Observation, "role" | "type" | "title" | "evidence" | "provenance" | "weight">;

/** Fills in what a kind leaves out, and holds every title to one bounded line. */
export function observation(fields: Essentials & Partial<Observation>): Observation {
  return {
    facts: [],
    narrative: "",
    concepts: [],
    files: [],
    ...fields,
    title: fit(oneLine(fields.title)),
    evidence: [...new Set(fields.evidence)],
    weight: Math.round(fields.weight * 100) / 100,
  };
}

/** Text as inline code, on one line. */
export function code(text: string, maxChars: number): string {
  return `\`${clip(oneLine(text).replaceAll("`", "'"), maxChars)}\``;
}

/** "src/a.ts, src/b.ts and 3 more", with bare names where the paths would be too long. */
export function fileList(files: string[], maxChars: number = 60): string {
  const shown = files.slice(0, files.length === 3 ? 3 : 2);
  const names = shown.join(", ").length > maxChars ? shown.map(baseName) : shown;
  return (
    clip(names.join(", "), maxChars + 40) +
    (files.length > shown.length ? ` and ${files.length - shown.length} more` : "")
  );
}

export function isTestFile(path: string): boolean {
  return /(?:^|[/_.-])(?:tests?|specs?|__tests__)[/_.-]|Tests?\.\w+$/.test(path);
}
