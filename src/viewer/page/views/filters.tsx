/** The options of `mem search`, which take what they take there. */
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { FILTERS } from "../../../recall/search/filter-names.ts";
import { useAnswer } from "../api.ts";
import { useDraft } from "../cell.ts";
import { capitalise } from "../format.ts";
import { Button } from "../parts/controls.tsx";
import { findIcon, type IconName } from "../parts/icon.tsx";
import { nameType } from "../parts/memory.tsx";
import { go, type Params, route, withParams } from "../route.ts";

const OFFERED_TYPES = 8;
const FIELDS = [...FILTERS, "order"] as const;
const EXAMPLES: Partial<Record<(typeof FIELDS)[number], string[]>> = {
  kind: ["observation", "summary", "passage"],
  file: ["src/**/*.ts"],
  since: ["7d", "yesterday"],
  until: ["2027-01-31"],
  order: ["newest", "oldest", "relevance"],
};

/** It applies on Enter or on leaving it, since half a date is an error. */
function FilterField({ name, value = "", known = [] }: { name: string; value?: string; known?: string[] }): VNode {
  const [draft, setDraft] = useDraft(value);
  return (
    <label class="field">
      {capitalise(name)}
      <input
        list={`${name}-values`}
        placeholder={known[0] && `e.g. ${known[0]}`}
        spellcheck={false}
        value={draft}
        onInput={({ currentTarget }) => setDraft(currentTarget.value)}
        onChange={({ currentTarget }) => go(withParams({ [name]: currentTarget.value.trim() }))}
      />
      <datalist id={`${name}-values`}>
        {known.map((option) => (
          <option key={option} value={option} />
        ))}
      </datalist>
    </label>
  );
}

function chip(label: string, icon: IconName, pressed: boolean, change: Params): VNode {
  return <Button key={label} {...{ label, icon, pressed }} onClick={() => go(withParams(change))} />;
}

export function Filters({ project }: { project: string }): VNode {
  const { params } = route.value;
  const known = { ...EXAMPLES, ...useAnswer("facets", { project }).data };
  const [open, setOpen] = useState(false);
  const chosen: string[] = params.type?.match(/[^\s,]+/g) ?? [];
  const types = [...new Set([...(known.type ?? []).slice(0, OFFERED_TYPES).sort(), ...chosen])];
  const toggle = (type: string): string => [...new Set(chosen).symmetricDifference(new Set([type]))].join();
  // These are hidden while the form is open, where one that appeared would move what is being clicked.
  const others = FIELDS.filter((name) => name !== "type" && params[name] && !open);
  return (
    <>
      <div class="chips">
        <Button label="Filters" icon="filter" pressed={open} onClick={() => setOpen(!open)} />
        {types.map((type) => (
          <span key={type} data-type={type}>
            {chip(nameType(type), findIcon(type), chosen.includes(type), { type: toggle(type) })}
          </span>
        ))}
        {others.map((name) => chip(`${name}: ${params[name]}`, "close", true, { [name]: "" }))}
      </div>
      <div class="filters box">
        {open && FIELDS.map((name) => <FilterField key={name} name={name} value={params[name]} known={known[name]} />)}
      </div>
    </>
  );
}
