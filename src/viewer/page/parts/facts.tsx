import type { VNode } from "preact";
import { Prose } from "./text.tsx";

/** The built-in observer's facts that quote a terminal or a file. */
const QUOTING = /^(Command|Output|Error|Edit): (.*)/s;
const SHORT_CHARS = 90;

/** With `folding`, a long quotation shows its start, and opens to the rest. */
export function Facts({ facts, folding }: { facts: string[]; folding?: boolean }): VNode {
  return (
    <ul class="facts">
      {facts.map((fact) => {
        const [, label, quoted] = QUOTING.exec(fact) ?? [];
        return (
          <li key={fact} data-label={label}>
            {folding && quoted && quoted.length > SHORT_CHARS ? (
              <details>
                <summary>{quoted}</summary>
              </details>
            ) : (
              <span>{quoted ?? <Prose text={fact} />}</span>
            )}
          </li>
        );
      })}
    </ul>
  );
}
