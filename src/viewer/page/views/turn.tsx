/** A turn's events and what its agent was told, in a conversation and as a memory's evidence. */
import type { VNode } from "preact";
import type { Event } from "../../../core/event.ts";
import { plural } from "../../../core/text.ts";
import type { LogEntry } from "../../../history/log.ts";
import type { ShownEvent, ShownTurn } from "../../turns.ts";
import { useAnswer } from "../api.ts";
import { moment } from "../format.ts";
import { Fold, Problem } from "../parts/layout.tsx";
import { Lines } from "../parts/line.tsx";
import { Branch, badge } from "../parts/memory.tsx";
import { Prose, renderMarkup } from "../parts/text.tsx";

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

const ASIDES: Partial<Record<Event["kind"], string>> = {
  report: "A subagent's report",
  notice: "A message from the host",
  compact: "The conversation was compacted",
  stop: "The turn was stopped",
};

/** An input that the call's `line` shows whole is not shown again. */
function CallContent({ call, text, line }: Event & { line: string }): VNode {
  const input = call && !line.includes(call.input) && call.input;
  return (
    <div class="tool">
      {call?.action === "edit" ? <Diff text={call.input} /> : input && <pre>{input}</pre>}
      {(text || !input) && <pre class="output">{text.replace(/^\n+/, "") || "No output is kept."}</pre>}
    </div>
  );
}

function FetchedCall({ id, line }: ShownEvent): VNode {
  const { data, error } = useAnswer("event", { id });
  return data ? <CallContent {...data} line={line} /> : <Problem text={error} />;
}

function Step({ event }: { event: ShownEvent }): VNode {
  const { kind, call, text, markup, line, folded } = event;
  if (call && call.action !== "ask") {
    const summary = <samp data-failed={Boolean(call.failed || call.exitCode)}>{line}</samp>;
    return (
      <Fold {...{ summary, open: !folded }}>{folded ? <FetchedCall {...event} /> : <CallContent {...event} />}</Fold>
    );
  }
  const speech = (
    <div class="speech" data-kind={call ? "prompt" : kind}>
      {markup?.map(renderMarkup) ?? <Prose text={text} verbatim />}
    </div>
  );
  return ASIDES[kind] ? <Fold summary={ASIDES[kind]}>{speech}</Fold> : speech;
}

/** A run of calls, on one line. */
function Calls({ events }: { events: ShownEvent[] }): VNode {
  const actions = [...Map.groupBy(events, ({ call }) => call?.action ?? "other")];
  const counts = actions.map(([action, own]) => `${own.length} ${action}`).join(", ");
  const steps = events.map((event) => <Step key={event.id} event={event} />);
  return <Fold summary={`${plural(events.length, "call")}: ${counts}`}>{steps}</Fold>;
}

export function Turn({ time, branch, events, rolledBack }: ShownTurn & { rolledBack?: number }): VNode {
  const runs: [ShownEvent, ...ShownEvent[]][] = [];
  for (const event of events.filter(({ call, text }) => call || text)) {
    const last = runs.at(-1);
    if (last?.[0].folded && (event.folded || event.agent)) last.push(event);
    else runs.push([event]);
  }
  return (
    <div class="turn">
      <h3 class="divider">
        {moment(time)}
        {branch && <Branch name={branch} />}
        {Boolean(rolledBack) && badge("Taken back")}
      </h3>
      {runs.map(([first, ...rest]) =>
        rest.length > 0 ? <Calls key={first.id} events={[first, ...rest]} /> : <Step key={first.id} event={first} />,
      )}
    </div>
  );
}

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
      <Lines
        of={items.map(({ memory, opened, used }) => ({
          memory,
          note: (used || opened) && badge(used ? "Used" : "Opened"),
        }))}
      />
    </Fold>
  );
}
