import type { VNode } from "preact";
import { Prose } from "./text.tsx";

/** A summary's labelled lines as a table, without the one that its title repeats. */
export function SummaryParts({ text, title }: { text: string; title: string }): VNode {
  const parts = text.split("\n").map((line) => /^(?:([A-Z][a-z ]{2,14}): )?(.*)$/s.exec(line) ?? []);
  return (
    <dl class="pairs">
      {parts
        .filter(([, , part]) => part && part !== title)
        .map(([line, label, part = ""]) => (
          <div key={line}>
            <dt>{label}</dt>
            <dd>
              <Prose text={part} />
            </dd>
          </div>
        ))}
    </dl>
  );
}
