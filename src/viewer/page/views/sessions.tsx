/** The list of sessions, and one as a conversation. A memory's evidence is shown with the same turns. */

import { h, type VNode } from "preact";
import { describeOccasion } from "../../../core/event.ts";
import { plural } from "../../../core/text.ts";
import type { LogEntry } from "../../../history/log.ts";
import type { SessionInfo } from "../../../history/sessions.ts";
import type { ShownEvent, ShownTurn } from "../../calls/reading.ts";
import { useAnswer } from "../api.ts";
import { capitalise, date, dateTime, joinParts } from "../format.ts";
import { Badge, Branch, Button, FirstSteps, Fold, Link, More, PageHeading, Problem } from "../parts/elements.tsx";
import { Lines } from "../parts/memory.tsx";
import { showError, showToast } from "../parts/popups.tsx";
import { Prose, renderMarkdown } from "../parts/text.tsx";
import { readPage, route, toView } from "../route.ts";
import { projects } from "../state.ts";

const LINE_KINDS: Record<string, string> = { "*** ": "file", "+": "added", "-": "removed", " ": "kept", "": "note" };

/** An edit as the journal holds it: `*** <path>` starts each file, and each line after that starts with its sign. */
export function Diff({ text }: { text: string }): VNode {
  const lines = text.split("\n").map((line) => /^(\*{3} |[-+ ]|)(.*)/s.exec(line) ?? []);
  return (
    <div class="diff">{lines.map(([, sign = "", rest]) => h("div", { "data-line": LINE_KINDS[sign] }, rest))}</div>
  );
}

const EVENT_LABELS: Partial<Record<ShownEvent["kind"], string>> = {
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

function FetchedCall({ id }: { id: number }): VNode {
  const { data, error } = useAnswer("event", { id });
  return data ? <CallContent {...data} /> : <Problem text={error} />;
}

function renderEvent(event: ShownEvent): VNode {
  const { id, kind, call, text, markdown, line, folded } = event;
  if (call && call.action !== "ask") {
    return (
      <Fold key={id} summary={<samp data-failed={Boolean(call.failed || call.exitCode)}>{line}</samp>} open={!folded}>
        {folded ? <FetchedCall id={id} /> : <CallContent {...event} />}
      </Fold>
    );
  }
  const speech = (
    <div class="speech" data-kind={call ? "prompt" : kind}>
      {markdown ? renderMarkdown(markdown) : <Prose text={text} verbatim />}
    </div>
  );
  return EVENT_LABELS[kind] ? <Fold summary={EVENT_LABELS[kind]}>{speech}</Fold> : speech;
}

/** One event, or a run of calls folded into one line. */
function renderRun(events: ShownEvent[]): VNode | VNode[] {
  const steps = events.map(renderEvent);
  const byAction = Map.groupBy(events, ({ call }) => call?.action ?? "other");
  const counts = [...byAction].map(([action, own]) => `${own.length} ${action}`).join(", ");
  return events.length > 1 ? <Fold summary={`${plural(events.length, "call")}: ${counts}`}>{steps}</Fold> : steps;
}

export function renderTurn({ id, time, branch, events, rolledBack }: ShownTurn): VNode {
  const runs: ShownEvent[][] = [];
  for (const event of events.filter(({ call, text }) => call || text)) {
    const last = runs.at(-1);
    if (last?.[0]?.folded && (event.folded || event.agent)) last.push(event);
    else runs.push([event]);
  }
  return (
    <div key={id} class="turn">
      <h3 class="divider">
        {dateTime(time)}
        {branch && <Branch name={branch} />}
        {Boolean(rolledBack) && <Badge text="Taken back" />}
      </h3>
      {runs.map(renderRun)}
    </div>
  );
}

/** One entry of `mem log`: what an agent was told, and what became of it. */
export function renderTold({ id, time, occasion, items }: LogEntry): VNode {
  const name = capitalise(describeOccasion(occasion));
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

const describe = ({ started, project, host, branch, turns, state }: SessionInfo): string =>
  joinParts(date(started), project, host, branch, plural(turns, "turn"), state);

function Copyable({ name, text }: { name: string; text: string }): VNode {
  const copy = (): unknown =>
    navigator.clipboard.writeText(text).then(() => showToast(`Copied the ${name}`), showError);
  return (
    <div class="copyable">
      <pre class="tool">{text}</pre>
      <Button label={`Copy the ${name}`} icon="copy" look="icon" onClick={copy} />
    </div>
  );
}

function Handoff({ session }: { session: string }): VNode {
  const { data, error } = useAnswer("handoff", { session });
  return data ? <Copyable name="handoff" text={data} /> : <Problem text={error} />;
}

function Conversation({ session }: { session: string }): VNode {
  const { data, error, stale } = useAnswer("conversation", { session, ...readPage() });
  if (!data) return <Problem text={error} />;
  const { about, turns, more } = data;
  const shown = turns.filter(({ events, told }) => told.length > 0 || events.some(({ call, text }) => call || text));
  return (
    <div class="conversation">
      <PageHeading title={about.request || about.shortId} about={describe(about)} />
      {about.resume && <Copyable name="resume command" text={about.resume} />}
      <Fold summary="Handoff, for any agent to continue from">
        <Handoff session={session} />
      </Fold>
      <Link label="Its memories in the timeline" to={toView("timeline", { project: `@${about.projectId}`, session })} />
      {shown.map((turn) => (
        <article key={turn.id}>
          {renderTurn(turn)}
          <section aria-label="Told and remembered">
            {turn.told.map(renderTold)}
            <Lines of={turn.memories} />
          </section>
        </article>
      ))}
      {more && !stale && <More />}
    </div>
  );
}

function SessionList(): VNode {
  const { data, error, stale } = useAnswer("sessions", { project: projects.shown, ...readPage() });
  if (!data) return <Problem text={error} />;
  if (data.list.length === 0) return <FirstSteps />;
  return (
    <>
      <PageHeading title="Sessions" about="Newest first. Open one to read it, resume it or hand it off." />
      <nav class="lines box" aria-label="Sessions">
        {data.list.map((session) => (
          <Link key={session.rowId} class="memory-line" to={toView("sessions", { session: session.id })}>
            <p>
              {session.request || session.shortId}
              <small>{describe(session)}</small>
            </p>
          </Link>
        ))}
      </nav>
      {data.more && !stale && <More />}
    </>
  );
}

export function Sessions(): VNode {
  const { session } = route.value.params;
  return session ? <Conversation key={session} session={session} /> : <SessionList />;
}
