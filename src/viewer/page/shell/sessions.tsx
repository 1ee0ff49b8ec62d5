import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { useAnswer } from "../api.ts";
import { useCell } from "../cell.ts";
import { shortDate } from "../format.ts";
import { Link } from "../parts/link.tsx";
import { route, toView } from "../route.ts";
import { ProjectsContext } from "./projects.ts";

/** One session can fill many screens of the timeline, so the latest are a click away. */
export function Sessions(): VNode | null {
  const { project: shown } = useContext(ProjectsContext);
  const { params } = useCell(route);
  const { data = [] } = useAnswer("sessions", { project: shown });
  if (data.length === 0) return null;
  return (
    <nav class="sessions" aria-label="Recent sessions">
      <h2>Recent sessions</h2>
      {data.map(({ id, title, time, session, host, project }) => (
        <Link key={id} title={title} to={toView("timeline", { session })} current={session === params.session}>
          <span class="line">{title}</span>
          <small class="line">
            {shortDate(time)} · {shown === "all" ? project : host}
          </small>
        </Link>
      ))}
    </nav>
  );
}
