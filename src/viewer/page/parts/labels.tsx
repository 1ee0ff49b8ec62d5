/** The small marks that say what a memory is and whether it still holds. */
import type { VNode } from "preact";
import type { Role } from "../../../core/facts.ts";
import type { Memory } from "../../../core/memory.ts";
import type { Card } from "../../card.ts";
import { capitalised } from "../format.ts";
import { toView } from "../route.ts";
import { Icon, iconOf } from "./icon.tsx";
import { Link } from "./link.tsx";

const TYPE_NAMES = new Map([
  ["bugfix", "Bug fix"],
  ["run", "Command"],
  ["summary", "Session summary"],
  ["delegate", "Subagent"],
  ["compact", "Compaction"],
  ["ask", "Question"],
  ["other", "Tool call"],
]);

/** The roles that say more than the type does. */
const ROLE_NAMES: Partial<Record<Role, string>> = {
  rule: "Standing instruction",
  fix: "Verified",
  command: "Command",
  value: "Value",
  commit: "Commit",
  todo: "To-do",
  note: "Note",
};

export const typeName = (type: string): string => TYPE_NAMES.get(type) ?? capitalised(type);

/** What a memory says, for a line of its own. A passage's title is only where it came from. */
export const gist = ({ kind, title, text }: Memory): string => (kind === "passage" ? text : title || text);

export function TypeIcon({ type }: { type: string }): VNode {
  return (
    <span class="type-icon" data-type={type} title={typeName(type)}>
      <Icon name={iconOf(type)} />
    </span>
  );
}

export function Labels({ card: { memory, caveats, freshness } }: { card: Card }): VNode {
  const role = memory.kind === "passage" ? "Verbatim" : memory.role && ROLE_NAMES[memory.role];
  return (
    <div class="labels">
      <span class="type" data-type={memory.type}>
        {typeName(memory.type)}
      </span>
      {role && <span>{role}</span>}
      {memory.pinned && (
        <span class="badge" data-tone="accent">
          <Icon name="pinned" />
          Pinned
        </span>
      )}
      {freshness === "current" && (
        <span class="badge" data-tone="ok">
          <Icon name="check" />
          Code unchanged
        </span>
      )}
      {caveats.map((caveat) => (
        <span key={caveat} class="badge" data-tone={caveat.startsWith("the code") ? "warn" : undefined} title={caveat}>
          <span class="line">{capitalised(caveat)}</span>
        </span>
      ))}
    </div>
  );
}

/** Each file leads to all that is known about it. With `most`, the paths are shortened too. */
export function Files({ files, most }: { files: string[]; most?: number }): VNode | null {
  if (files.length === 0) return null;
  const shown = files.slice(0, most);
  return (
    <div class="files">
      {shown.map((file) => (
        <Link key={file} class="file" title={file} to={toView("timeline", { file })}>
          <Icon name="file" />
          <span>{most ? file.split("/").slice(-2).join("/") : file}</span>
        </Link>
      ))}
      {files.length > shown.length && <span>+{files.length - shown.length}</span>}
    </div>
  );
}
