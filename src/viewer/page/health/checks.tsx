import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Check } from "../../../core/check.ts";
import { plural } from "../../../core/text.ts";
import { useAnswer } from "../api.ts";
import { capitalised } from "../format.ts";
import { Button } from "../parts/button.tsx";
import { Fold } from "../parts/fold.tsx";
import { Section } from "../parts/heading.tsx";
import { badge } from "../parts/labels.tsx";
import { Problem } from "../parts/notices.tsx";
import { Prose } from "../parts/text.tsx";

const STATUSES = { fail: "Failed", warn: "Warning", ok: "Passed" };

function CheckList({ checks }: { checks: Check[] }): VNode {
  return (
    <ul class="checks lines box">
      {checks.map(({ name, status, detail }) => (
        <li key={name} class="memory-line" data-tone={status}>
          <strong>{capitalised(name)}</strong>
          <p>
            <Prose text={detail} />
          </p>
          {badge(STATUSES[status], status)}
        </li>
      ))}
    </ul>
  );
}

/** The doctor reads the whole database, so it runs when asked and not on every change. */
export function Checks({ project }: { project?: string }): VNode {
  const [runs, setRuns] = useState(0);
  const { data, error, stale } = useAnswer("checks", { project }, runs);
  const { fail = [], warn = [], ok = [] } = Object.groupBy(stale ? [] : (data?.list ?? []), ({ status }) => status);
  const troubles = [...fail, ...warn];
  const verdict =
    troubles.length > 0 ? `${plural(troubles.length, "check needs", "checks need")} attention` : "All is well";
  const again = <Button label="Check again" look="quiet" disabled={stale} onClick={() => setRuns(runs + 1)} />;
  return (
    <Section title="Checks" about={[stale ? "Checking…" : data && `${verdict} for ${data.project}`, again]}>
      <Problem text={error} />
      <CheckList checks={troubles} />
      {ok.length > 0 && (
        <Fold summary={`${plural(ok.length, "check")} passed`}>
          <CheckList checks={ok} />
        </Fold>
      )}
    </Section>
  );
}
