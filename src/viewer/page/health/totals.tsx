import type { ComponentChildren, VNode } from "preact";
import { grouped, plural } from "../../../core/text.ts";
import { act, type Output } from "../api.ts";
import { compact } from "../format.ts";
import { complain, say } from "../parts/toast.tsx";

function Total({ name, value, children }: { name: string; value: number; children: ComponentChildren }): VNode {
  return (
    <section class="total box" aria-label={name}>
      <h2>{name}</h2>
      <strong>{grouped(value)}</strong>
      <p>{children}</p>
    </section>
  );
}

export function Totals({ stats }: { stats: Output<"stats"> }): VNode {
  const { memories, events, pending, spooled, inputTokens, outputTokens, injectedTokens, modelCalls, observer } = stats;
  const drain = (): Promise<void> => act("drain", {}).then(() => say("Distilled what was waiting"), complain);
  return (
    <div class="totals">
      <Total name="Memories" value={memories}>
        From {plural(events, "event")}
      </Total>
      <Total name="Backlog" value={pending + spooled}>
        {pending + spooled === 0 ? (
          "No event is waiting"
        ) : (
          <button type="button" class="link" onClick={drain}>
            Distil now
          </button>
        )}
      </Total>
      <Total name="Observer tokens" value={inputTokens + outputTokens}>
        {observer.provider === "builtin"
          ? "The built-in observer is free"
          : `${plural(modelCalls, "call")}; ${compact(observer.usedToday)} of today's ${compact(observer.budget)}`}
      </Total>
      <Total name="Injected tokens" value={injectedTokens}>
        Estimated at four bytes each
      </Total>
    </div>
  );
}
