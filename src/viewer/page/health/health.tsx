import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { useAnswer } from "../api.ts";
import { PageHeading } from "../parts/heading.tsx";
import { Problem } from "../parts/notices.tsx";
import { ProjectsContext } from "../shell/projects.ts";
import { Charts } from "./charts.tsx";
import { Checks } from "./checks.tsx";
import { Totals } from "./totals.tsx";

export function Health(): VNode {
  const { project } = useContext(ProjectsContext);
  const { data, error } = useAnswer("stats", { project });
  return (
    <div class="page wide">
      <PageHeading title="Health" about="Whether everything works, and what it costs." />
      <Problem text={error} />
      {data && <Totals stats={data} />}
      {data && <Charts stats={data} />}
      {(data || error) && <Checks />}
    </div>
  );
}
