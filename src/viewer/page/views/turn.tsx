/** A turn's events and what its agent was told, in a conversation and as a memory's evidence. */
import { h, type VNode } from "preact";
import { plural } from "../../../core/text.ts";
import type { LogEntry } from "../../../history/log.ts";
import type { ShownEvent, ShownTurn } from "../../calls/reading.ts";
import { useAnswer } from "../api.ts";
import { dateTime } from "../format.ts";
import { Badge, Branch, Fold, Problem } from "../parts/elements.tsx";
import { Lines } from "../parts/memory.tsx";
import { Prose, renderMarkdown } from "../parts/text.tsx";

const LINE_KINDS: Record<string, string> = { "*** ": "file", "+": "added", "-": "removed", " ": "kept", "": "note" };

/** An edit as the journal holds it: `*** <path>` starts each file, and each line after that starts with its sign. */
export function Diff({ text }: { text: string }): VNode {
  const lines = text.split("\n").map((line) => /^(\*{3} |[-+ ]|)(.*)/s.exec(line) ?? []);
  return (
    <div class="diff">{lines.map(([, sign = "", rest]) => h("div", { "data-line": LINE_KINDS[sign] }, rest))}</div>
  );
}

const ASIDES: Partial<Record<ShownEvent["kind"], string>> = {
  report: "A subagent's report",
  notice: "A message from the host",
  compact: "The conversation was compacted",
  stop: "The turn was stopped",
};

/** An input that the call's `line` shows whole is not shown again. */
function CallContent({ call, text, line }: ShownEvent): VNode {
  const input = call && !line.includes(call.input) && call.input;
  return (
    <div class="tool">
      {call?.action === "edit" ? <Diff text={call.input} /> : input && <pre>{input}</pre>}
      {(text || !input) && <pre class="output">{text.replace(/^\n+/, "") || "No output is kept."}</pre>}
    </div>
  );
}

function FetchedCall({ id }: ShownEvent): VNode {
  const { data, error } = useAnswer("event", { id });
  return data ? <CallContent {...data} /> : <Problem text={error} />;
}

function Step({ event }: { event: ShownEvent }): VNode {
  const { kind, call, text, markdown, line, folded } = event;
  if (call && call.action !== "ask") {
    const Content = folded ? FetchedCall : CallContent;
    return (
      <Fold summary={<samp data-failed={Boolean(call.failed || call.exitCode)}>{line}</samp>} open={!folded}>
        <Content {...event} />
      </Fold>
    );
  }
  const speech = (
    <div class="speech" data-kind={call ? "prompt" : kind}>
      {markdown ? renderMarkdown(markdown) : <Prose text={text} verbatim />}
    </div>
  );
  return ASIDES[kind] ? <Fold summary={ASIDES[kind]}>{speech}</Fold> : speech;
}

/** One event, or a run of calls folded into one line. */
function Steps({ events }: { events: ShownEvent[] }): VNode | VNode[] {
  const steps = events.map((event) => <Step key={event.id} event={event} />);
  const byAction = Map.groupBy(events, ({ call }) => call?.action ?? "other");
  const counts = [...byAction].map(([action, own]) => `${own.length} ${action}`).join(", ");
  return events.length > 1 ? <Fold summary={`${plural(events.length, "call")}: ${counts}`}>{steps}</Fold> : steps;
}

export function Turn({ time, branch, events, rolledBack }: ShownTurn): VNode {
  const runs: ShownEvent[][] = [];
  for (const event of events.filter(({ call, text }) => call || text)) {
    const last = runs.at(-1);
    if (last?.[0]?.folded && (event.folded || event.agent)) last.push(event);
    else runs.push([event]);
  }
  return (
    <div class="turn">
      <h3 class="divider">
        {dateTime(time)}
        {branch && <Branch name={branch} />}
        {Boolean(rolledBack) && <Badge text="Taken back" />}
      </h3>
      {runs.map((run) => (
        <Steps key={run[0]?.id} events={run} />
      ))}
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
export function renderTold({ id, time, occasion, items }: LogEntry): VNode {
  const name = OCCASIONS[occasion] ?? `Told at a ${occasion}`;
  const lines = items.map(({ memory, opened, used }) => ({
    ...memory,
    note: (used || opened) && <Badge text={used ? "Used" : "Opened"} />,
  }));
  return (
    <Fold key={id} summary={`${name}: ${plural(items.length, "memory", "memories")} · ${dateTime(time)}`}>
      <Lines of={lines} />
    </Fold>
  );
}
