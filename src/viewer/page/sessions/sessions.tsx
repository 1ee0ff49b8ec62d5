import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { plural } from "../../../core/text.ts";
import type { SessionInfo } from "../../../history/sessions.ts";
import { useAnswer } from "../api.ts";
import { useCell } from "../cell.ts";
import { date } from "../format.ts";
import { Button } from "../parts/button.tsx";
import { Fold } from "../parts/fold.tsx";
import { PageHeading } from "../parts/heading.tsx";
import { Lines } from "../parts/line.tsx";
import { Link } from "../parts/link.tsx";
import { More, usePage } from "../parts/more.tsx";
import { FirstSteps, Problem } from "../parts/notices.tsx";
import { complain, say } from "../parts/toast.tsx";
import { route, toView } from "../route.ts";
import { ProjectsContext } from "../shell/projects.ts";
import { Told } from "./told.tsx";
import { Turn } from "./turn.tsx";

const describe = ({ started, project, host, branch, turns, state }: SessionInfo): string =>
  [date(started), project, host, branch, plural(turns, "turn"), state].filter(Boolean).join(" · ");

function Copyable({ name, text }: { name: string; text: string }): VNode {
  const copy = (): unknown => navigator.clipboard.writeText(text).then(() => say(`Copied the ${name}`), complain);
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
  const { data, error, stale } = useAnswer("conversation", { session, ...usePage() });
  if (!data) return <Problem text={error} />;
  const { about, turns, more } = data;
  return (
    <div class="conversation">
      <PageHeading title={about.request || about.shortId} about={describe(about)} />
      {about.resume && <Copyable name="resume command" text={about.resume} />}
      <Fold summary="Handoff, for any agent to continue from">
        <Handoff session={session} />
      </Fold>
      <Link class="link" to={toView("timeline", { project: `@${about.projectId}`, session })}>
        Its memories in the timeline
      </Link>
      {turns
        .filter(({ events, told }) => told.length > 0 || events.some(({ call, text }) => call || text))
        .map((turn) => (
          <article key={turn.id}>
            <Turn {...turn} />
            <section aria-label="Told and remembered">
              {turn.told.map((entry, index) => (
                <Told key={index} entry={entry} />
              ))}
              <Lines memories={turn.memories} />
            </section>
          </article>
        ))}
      {more && !stale && <More />}
    </div>
  );
}

function SessionList(): VNode {
  const { project } = useContext(ProjectsContext);
  const { data, error, stale } = useAnswer("sessions", { project, ...usePage() });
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
  const { session } = useCell(route).params;
  return session ? <Conversation key={session} session={session} /> : <SessionList />;
}
