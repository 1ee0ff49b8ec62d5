import type { VNode } from "preact";
import { Prose } from "./text.tsx";

/** The built-in observer's facts that quote a terminal or a file. */
const QUOTING = /^(Command|Output|Error|Edit): (.*)/s;

export function Facts({ facts }: { facts: string[] }): VNode {
  return (
    <ul class="facts">
      {facts.map((fact) => {
        const [, label, quoted] = QUOTING.exec(fact) ?? [];
        return (
          <li key={fact} data-label={label}>
            <span>{quoted ?? <Prose text={fact} />}</span>
          </li>
        );
      })}
    </ul>
  );
}
