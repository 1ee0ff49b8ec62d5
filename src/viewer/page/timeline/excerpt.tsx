import type { VNode } from "preact";
import type { Card } from "../../card.ts";
import { Diff } from "../parts/diff.tsx";
import { Marked, Prose } from "../parts/text.tsx";

const SPOKEN = ["prompt", "reply", "report", "delegate", "compact", "ask"];
const CODE_LINES = 6;
/** A line this short leaves room for the match that follows it. */
const LEAD_CHARS = 100;

/** A card has room for a few lines, so they start at the first match, or just before. */
function fromMatch(text: string, matched: string[]): string[] {
  const lines = text.split("\n").filter((line) => /[^\s+-]/.test(line));
  const first = lines.findIndex((line) => matched.some((word) => line.includes(word)));
  return lines.slice(first > 0 && (lines[first - 1] ?? "").length <= LEAD_CHARS ? first - 1 : Math.max(0, first));
}

export function Excerpt({ text, card: { memory, matched = [] } }: { text: string; card: Card }): VNode {
  const lines = fromMatch(text, matched);
  const code = memory.kind === "passage" && !SPOKEN.includes(memory.type);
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
