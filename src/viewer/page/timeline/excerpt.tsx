import type { VNode } from "preact";
import type { Card } from "../../card.ts";
import { Diff } from "../parts/diff.tsx";
import { Marked, Prose } from "../parts/text.tsx";

const SPOKEN = ["prompt", "reply", "report", "delegate", "compact", "ask"];
const CODE_LINES = 6;
/** This much text before the first match still leaves room for it in a narrow window. */
const LEAD_CHARS = 100;

/** A card has room for a few lines, so they start at the first match, or just before. */
function fromMatch(text: string, matched: string[], code: boolean): string[] {
  const lines = text.split("\n").filter((line) => /[^\s+-]/.test(line));
  const matchIn = (line: string): number =>
    Math.min(...matched.map((word) => line.indexOf(word)).filter((at) => at >= 0));
  const first = lines.findIndex((line) => matchIn(line) < Infinity);
  const line = lines[first];
  if (line === undefined) return lines;
  const at = matchIn(line);
  if (first > 0 && at + (lines[first - 1] ?? "").length <= LEAD_CHARS) return lines.slice(first - 1);
  const sentence = code || at <= LEAD_CHARS ? -1 : line.lastIndexOf(". ", at);
  return [sentence < 0 ? line : `…${line.slice(sentence + 1)}`, ...lines.slice(first + 1)];
}

export function Excerpt({ text, card: { memory, matched = [] } }: { text: string; card: Card }): VNode {
  const code = memory.kind === "passage" && !SPOKEN.includes(memory.type);
  const lines = fromMatch(text, matched, code);
  if (code && memory.type === "edit") {
    return (
      <div class="excerpt" data-code="diff">
        <Diff text={lines.slice(0, CODE_LINES).join("\n")} matched={matched} />
      </div>
    );
  }
  const Text = code ? Marked : Prose;
  return (
    <p class="excerpt" data-code={code}>
      <span>
        <Text text={lines.join("\n")} matched={matched} />
      </span>
    </p>
  );
}
