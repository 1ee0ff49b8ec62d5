/** What a memory says, and the small marks that say what it is and whether it still holds. */
import type { VNode } from "preact";
import type { Role } from "../../../core/facts.ts";
import type { Memory } from "../../../core/memory.ts";
import { oneLine } from "../../../core/text.ts";
import type { Card } from "../../calls/reading.ts";
import { capitalise } from "../format.ts";
import { toTimeline } from "../route.ts";
import { Link } from "./controls.tsx";
import { findIcon, Icon } from "./icon.tsx";
import { Prose } from "./text.tsx";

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
  rule: "Rule",
  fix: "Verified",
  command: "Command",
  value: "Value",
  gotcha: "Trap",
  "dead-end": "Dead end",
  commit: "Commit",
  todo: "To-do",
  note: "Note",
};

export const nameType = (type: string): string => TYPE_NAMES.get(type) ?? capitalise(type);

/** Whether the title is only the text again, or its start, as in a note. */
export const isOneText = ({ kind, role, title, text }: Memory): boolean =>
  kind === "observation" &&
  (role === "note" || title.endsWith("…")
    ? oneLine(text).startsWith(title.replace(/…$/, ""))
    : oneLine(text) === title);

export const badge = (text: string, tone?: string): VNode => (
  <span key={text} class="badge line" data-tone={tone} title={text}>
    {text}
  </span>
);

export function Branch({ name }: { name: string }): VNode {
  return (
    <span class="branch line">
      <Icon name="branch" /> {name}
    </span>
  );
}

/** What the user has decided about a memory. */
export function Badges({ memory: { pinned, scope, status } }: { memory: Memory }): VNode {
  const names = [pinned && status === "current" && "Pinned", scope === "user" && "All projects"];
  return <>{names.map((name) => name && badge(name, "accent"))}</>;
}

export function TypeIcon({ type }: { type: string }): VNode {
  return (
    <span class="type-icon" data-type={type} title={nameType(type)}>
      <Icon name={findIcon(type)} />
    </span>
  );
}

export function Labels({ card: { memory, caveats, freshness } }: { card: Card }): VNode {
  const role = memory.kind === "passage" ? "Verbatim" : memory.role && ROLE_NAMES[memory.role];
  return (
    <div class="labels">
      <span class="type" data-type={memory.type}>
        {nameType(memory.type)}
      </span>
      {role && <span>{memory.status === "proposed" ? "Proposed rule" : role}</span>}
      <Badges memory={memory} />
      {freshness === "current" && badge("Code unchanged", "ok")}
      {caveats.map((caveat) => badge(capitalise(caveat), caveat.startsWith("the code") ? "warn" : undefined))}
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
        <Link key={file} class="file" title={file} to={toTimeline({ file })}>
          <Icon name="file" />
          <span>{most ? file.split("/").slice(-2).join("/") : file}</span>
        </Link>
      ))}
      {files.length > shown.length && <span>+{files.length - shown.length}</span>}
    </div>
  );
}

/** A summary's parts, and the facts that quote a terminal or a file, start with a label. */
const LABELLED = /^(Request|Investigated|Learned|Completed|Next steps|Asked|Command|Output|Error|Edit|Ran): (.*)/s;

export function Title({ memory, matched }: { memory: Memory; matched?: string[] }): VNode {
  const verbatim = memory.provenance === "user" || memory.kind === "passage";
  return (
    <h4 data-whole={isOneText(memory)}>
      <Prose text={isOneText(memory) ? memory.text : memory.title} {...{ matched, verbatim }} />
    </h4>
  );
}

/** A summary's parts or an observation's facts, without those that the title already says. */
export function listFacts({ kind, title, text, facts }: Memory): string[] {
  const isNews = (fact: string): boolean => !title.includes(LABELLED.exec(fact)?.[2] ?? fact);
  return (kind === "summary" ? text.split("\n") : facts).filter(isNews);
}

export function Facts({ facts }: { facts: string[] }): VNode {
  return (
    <ul class="facts">
      {facts.map((fact) => {
        const [, label = "", text = fact] = LABELLED.exec(fact) ?? [];
        const code = ["Command", "Output", "Error", "Edit", "Ran"].includes(label);
        return (
          <li key={fact} data-label={label || "•"}>
            <p data-code={code}>
              <Prose text={text} verbatim={code} />
            </p>
          </li>
        );
      })}
    </ul>
  );
}
