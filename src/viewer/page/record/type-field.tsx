import type { VNode } from "preact";
import { CODE_TYPES } from "../../../core/memory.ts";
import { typeName } from "../parts/labels.tsx";

export function TypeField({ initial }: { initial: string }): VNode {
  return (
    <label class="field">
      Type
      <select name="type">
        {[...new Set([initial, ...CODE_TYPES])].map((type) => (
          <option key={type} value={type}>
            {typeName(type)}
          </option>
        ))}
      </select>
    </label>
  );
}
