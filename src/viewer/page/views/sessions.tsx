import type { VNode } from "preact";
import { plural } from "../../../core/text.ts";
import type { SessionInfo } from "../../../history/sessions.ts";
import { useAnswer } from "../api.ts";
import { date, joinParts } from "../format.ts";
import { Button, FirstSteps, Fold, Link, More, PageHeading, Problem } from "../parts/elements.tsx";
import { Lines } from "../parts/memory.tsx";
import { showError, showToast } from "../parts/popups.tsx";
import { readPage, route, toView } from "../route.ts";
import { projects } from "../state.ts";
import { renderTold, Turn } from "./turn.tsx";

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
          <Turn {...turn} />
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
          <Link key={session.rowId} look="memory-line" to={toView("sessions", { session: session.id })}>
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
