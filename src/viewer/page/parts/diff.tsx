import type { VNode } from "preact";
import { Marked } from "./text.tsx";

const KINDS: Record<string, string> = { "+": "added", "-": "removed", " ": "kept" };

/** An edit as the journal holds it: `*** <path>` starts each file, and each line after that starts with its sign. */
export function Diff({ text, matched }: { text: string; matched?: string[] }): VNode {
  return (
    <div class="diff">
      {text.split("\n").map((line, index) => {
        const kind = line.startsWith("*** ") ? "file" : (KINDS[line.charAt(0)] ?? "note");
        return (
          <div key={index} data-line={kind}>
            <Marked text={line.slice(kind === "file" ? 4 : kind === "note" ? 0 : 1)} matched={matched} />
          </div>
        );
      })}
    </div>
  );
}
