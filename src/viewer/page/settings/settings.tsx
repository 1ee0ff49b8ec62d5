import type { VNode } from "preact";
import { useAnswer } from "../api.ts";
import { useCell } from "../cell.ts";
import { PageHeading } from "../parts/heading.tsx";
import { Link } from "../parts/link.tsx";
import { Problem } from "../parts/notices.tsx";
import { route, withParams } from "../route.ts";
import { SettingField } from "./field.tsx";

const FIRST_GROUP = "Briefing";

export function Settings(): VNode {
  const { data, error } = useAnswer("settings", {});
  const { group: chosen = FIRST_GROUP } = useCell(route).params;
  const groups = data?.groups.toSorted((a, b) => Number(b.name === FIRST_GROUP) - Number(a.name === FIRST_GROUP)) ?? [];
  const group = groups.find(({ name }) => name === chosen) ?? groups[0];
  return (
    <>
      <PageHeading title="Settings" about="Saved as you change them, for every project on this machine." />
      {[error, ...(data?.problems ?? [])].map((problem) => (
        <Problem key={problem} text={problem} />
      ))}
      <nav class="tabs" aria-label="Groups of settings">
        {groups.map(({ name }) => (
          <Link key={name} class="tab" to={withParams({ group: name })} current={name === group?.name}>
            {name}
          </Link>
        ))}
      </nav>
      <div class="box">
        {group?.fields.map((field) => (
          <SettingField key={field.key} field={field} />
        ))}
      </div>
    </>
  );
}
