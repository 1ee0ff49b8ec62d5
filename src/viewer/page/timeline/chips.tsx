import type { VNode } from "preact";
import { FILTERS } from "../../../recall/search/filter-names.ts";
import { useCell } from "../cell.ts";
import { Icon, iconOf } from "../parts/icon.tsx";
import { typeName } from "../parts/labels.tsx";
import { go, route, withParams } from "../route.ts";

const OFFERED_TYPES = 8;

/** The common types, to switch on and off, and each other filter that is on. */
export function FilterChips({ types }: { types: string[] }): VNode {
  const { params } = useCell(route);
  const chosen: string[] = params.type?.match(/[^\s,]+/g) ?? [];
  const toggle = (type: string): void => {
    const next = chosen.includes(type) ? chosen.filter((other) => other !== type) : [...chosen, type];
    go(withParams({ type: next.join() }));
  };
  return (
    <div class="chips">
      {FILTERS.filter((filter) => filter !== "type" && params[filter]).map((filter) => (
        <button
          key={filter}
          type="button"
          class="chip"
          data-type="filter"
          title="Remove this filter"
          aria-pressed
          onClick={() => go(withParams({ [filter]: "" }))}
        >
          <span class="line">
            {filter}: {params[filter]}
          </span>
          <Icon name="close" />
        </button>
      ))}
      {[...new Set([...types.slice(0, OFFERED_TYPES).sort(), ...chosen])].map((type) => (
        <button
          key={type}
          type="button"
          class="chip"
          data-type={type}
          aria-pressed={chosen.includes(type)}
          onClick={() => toggle(type)}
        >
          <Icon name={iconOf(type)} />
          {typeName(type)}
        </button>
      ))}
    </div>
  );
}
