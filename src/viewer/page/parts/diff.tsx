import type { VNode } from "preact";

const KINDS: Record<string, string> = { "+": "added", "-": "removed", " ": "kept" };

/** An edit as the journal holds it: `*** <path>` starts each file, and each line after that starts with its sign. */
export function Diff({ text }: { text: string }): VNode {
  return (
    <div class="diff">
      {text.split("\n").map((line, index) => {
        const kind = line.startsWith("*** ") ? "file" : (KINDS[line.charAt(0)] ?? "note");
        return (
          <div key={index} data-line={kind}>
            {line.slice(kind === "file" ? 4 : kind === "note" ? 0 : 1)}
          </div>
        );
      })}
    </div>
  );
}
