import type { VNode } from "preact";
import { Prose } from "./text.tsx";

/** A summary's labelled lines as a table, without the one that its title repeats. `brief` also leaves out what was only looked at. */
export function SummaryParts({ text, title, brief }: { text: string; title: string; brief?: boolean }): VNode {
  const parts = text.split("\n").map((line) => /^(?:([A-Z][a-z ]{2,14}): )?(.*)$/s.exec(line) ?? []);
  return (
    <dl class="pairs">
      {parts
        .filter(([, label, part]) => part && part !== title && !(brief && label === "Investigated"))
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
