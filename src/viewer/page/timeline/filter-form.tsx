import type { VNode } from "preact";
import { FILTERS, type Filter } from "../../../recall/search/filter-names.ts";
import { useCell } from "../cell.ts";
import { capitalised } from "../format.ts";
import { useDraft } from "../parts/draft.ts";
import { go, route, withParams } from "../route.ts";

const EXAMPLES: Record<Filter, string> = {
  kind: "passage",
  type: "prompt",
  concept: "gotcha",
  file: "src/**/*.ts",
  host: "codex",
  branch: "main",
  session: "7f3a91",
  since: "7d",
  until: "2027-01-31",
};

const KINDS = ["observation", "summary", "passage"];

/** It applies on Enter or on leaving it, since half a date is an error. */
function FilterField({ filter, value, known = [] }: { filter: Filter; value: string; known?: string[] }): VNode {
  const [draft, setDraft] = useDraft(value);
  return (
    <label class="field">
      {capitalised(filter)}
      <input
        list={`${filter}-values`}
        placeholder={`e.g. ${EXAMPLES[filter]}`}
        spellcheck={false}
        value={draft}
        onInput={({ currentTarget }) => setDraft(currentTarget.value)}
        onChange={({ currentTarget }) => go(withParams({ [filter]: currentTarget.value.trim() }))}
      />
      <datalist id={`${filter}-values`}>
        {known.map((option) => (
          <option key={option} value={option} />
        ))}
      </datalist>
    </label>
  );
}

/** The options of `mem search`, which take what they take there. */
export function FilterForm({ facets }: { facets?: Partial<Record<Filter, string[]>> }): VNode {
  const { params } = useCell(route);
  return (
    <div class="filters box">
      {FILTERS.map((filter) => (
        <FilterField
          key={filter}
          filter={filter}
          value={params[filter] ?? ""}
          known={filter === "kind" ? KINDS : facets?.[filter]}
        />
      ))}
      <label class="field">
        Order
        <select
          value={params.order ?? ""}
          onChange={({ currentTarget }) => go(withParams({ order: currentTarget.value }))}
        >
          <option value="">Best match</option>
          <option value="newest">Newest first</option>
          <option value="oldest">Oldest first</option>
        </select>
      </label>
    </div>
  );
}
