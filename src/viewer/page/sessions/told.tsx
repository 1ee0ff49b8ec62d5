import type { VNode } from "preact";
import { plural } from "../../../core/text.ts";
import type { LogEntry } from "../../../history/log.ts";
import { moment } from "../format.ts";
import { Fold } from "../parts/fold.tsx";
import { Line } from "../parts/line.tsx";

const OCCASIONS: Record<string, string> = {
  start: "Told at the start",
  subagent: "Told to a subagent",
  failure: "Told after an error",
  open: "Opened by an agent",
};

/** One entry of `mem log`: what an agent was told, and what became of it. */
export function Told({ entry: { time, occasion, items } }: { entry: LogEntry }): VNode {
  const name = OCCASIONS[occasion] ?? `Told at a ${occasion}`;
  return (
    <Fold summary={`${name}: ${plural(items.length, "memory", "memories")} · ${moment(time)}`}>
      <ul class="lines box">
        {items.map(({ memory, opened, used }) => (
          <Line key={memory.id} memory={memory}>
            {(used || opened) && <span class="badge">{used ? "Used" : "Opened"}</span>}
          </Line>
        ))}
      </ul>
    </Fold>
  );
}
