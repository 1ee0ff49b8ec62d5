/** What a memory says, on a card and in the panel. */
import type { VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import { isOneText } from "./labels.tsx";
import { Prose } from "./text.tsx";

/** A summary's parts, and the facts that quote a terminal or a file, start with a label. */
const LABELLED = /^(Request|Investigated|Learned|Completed|Next steps|Asked|Command|Output|Error|Edit|Ran): (.*)/s;

export function Title({ memory, matched }: { memory: Memory; matched?: string[] }): VNode {
  const verbatim = memory.provenance === "user" || memory.kind === "passage";
  return (
    <h4 data-whole={isOneText(memory)}>
      <Prose text={isOneText(memory) ? memory.text : memory.title} {...{ matched, verbatim }} />
    </h4>
  );
}

/** A summary's parts or an observation's facts, without those that the title already says. */
export function listFacts({ kind, title, text, facts }: Memory): string[] {
  const isNews = (fact: string): boolean => !title.includes(LABELLED.exec(fact)?.[2] ?? fact);
  return (kind === "summary" ? text.split("\n") : facts).filter(isNews);
}

export function Facts({ facts }: { facts: string[] }): VNode {
  return (
    <ul class="facts">
      {facts.map((fact) => {
        const [, label = "", text = fact] = LABELLED.exec(fact) ?? [];
        const code = ["Command", "Output", "Error", "Edit", "Ran"].includes(label);
        return (
          <li key={fact} data-label={label || "•"}>
            <p data-code={code}>
              <Prose text={text} verbatim={code} />
            </p>
          </li>
        );
      })}
    </ul>
  );
}
