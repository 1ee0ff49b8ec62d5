import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../../../core/text.ts";
import { useAnswer } from "../api.ts";
import { capitalised } from "../format.ts";
import { Button } from "../parts/button.tsx";
import { Icon } from "../parts/icon.tsx";
import { Problem } from "../parts/notices.tsx";
import { Prose } from "../parts/text.tsx";

const STATUSES = {
  fail: { rank: 0, icon: "close", name: "Failed" },
  warn: { rank: 1, icon: "alert", name: "Warning" },
  ok: { rank: 2, icon: "check", name: "Passed" },
} as const;

/** The doctor reads the whole database, so it runs when asked and not on every change. */
export function Checks(): VNode {
  const [runs, setRuns] = useState(0);
  const { data = [], error, stale } = useAnswer("checks", {}, runs);
  const troubles = data.filter(({ status }) => status !== "ok").length;
  const verdict = troubles > 0 ? `${plural(troubles, "check needs", "checks need")} attention` : "All is well";
  return (
    <section aria-label="Checks" aria-busy={stale}>
      <header class="section-heading">
        <h2>Checks</h2>
        <p>{stale ? "Checking…" : !error && verdict}</p>
        <Button label="Check again" disabled={stale} onClick={() => setRuns(runs + 1)} />
      </header>
      <Problem text={error} />
      <ul class="checks box">
        {data
          .toSorted((a, b) => STATUSES[a.status].rank - STATUSES[b.status].rank)
          .map(({ name, status, detail }) => (
            <li key={name} data-tone={status}>
              <span class="type-icon" role="img" aria-label={STATUSES[status].name}>
                <Icon name={STATUSES[status].icon} />
              </span>
              <strong>{capitalised(name)}</strong>
              <p>
                <Prose text={detail} />
              </p>
            </li>
          ))}
      </ul>
    </section>
  );
}
