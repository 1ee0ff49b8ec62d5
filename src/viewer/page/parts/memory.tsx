/** A memory as a line of a list, and the parts from which its card and its full record are built. */
import type { ComponentChildren, VNode } from "preact";
import type { Memory } from "../../../core/memory.ts";
import { clip } from "../../../core/text.ts";
import type { Judgement } from "../../../freshness/freshness.ts";
import { listCaveats } from "../../../recall/label.ts";
import { Actions, isProposal } from "../curate/actions.tsx";
import { Editor, editing } from "../curate/edit.tsx";
import { itemProps, SelectBox } from "../curate/selection.tsx";
import { capitalise, formatRole, formatType, titleRepeatsText } from "../format.ts";
import { toMemory, toTimeline } from "../route.ts";
import { Badge, Link } from "./elements.tsx";
import { findIcon, Icon } from "./icon.tsx";
import { Prose } from "./text.tsx";

const LINE_CHARS = 300;

const isVerbatim = ({ provenance, kind }: Memory): boolean => provenance === "user" || kind === "passage";

/** What the user has decided about a memory. */
function Badges({ memory: { pinned, scope, status } }: { memory: Memory }): VNode {
  const names = [pinned && status === "current" && "Pinned", scope === "user" && "All projects"];
  return <>{names.map((name) => name && <Badge key={name} text={name} tone="accent" />)}</>;
}

export function TypeIcon({ type }: { type: string }): VNode {
  return (
    <span class="type-icon" data-type={type} title={formatType(type)}>
      <Icon name={findIcon(type)} />
    </span>
  );
}

/** What a memory is, and whether it still holds. */
export function Labels({ memory, freshness, unmerged }: Judgement): VNode {
  // These roles say no more than the type does.
  const role = memory.role && !["decision", "outcome", "finding"].includes(memory.role) && formatRole(memory.role);
  return (
    <div class="labels">
      <span class="type" data-type={memory.type}>
        {formatType(memory.type)}
      </span>
      {memory.kind === "passage" && <span>Verbatim</span>}
      {role && <span>{memory.status === "proposed" ? "Proposed rule" : role}</span>}
      <Badges memory={memory} />
      {freshness === "current" && <Badge text="Code unchanged" tone="ok" />}
      {listCaveats(memory, freshness, unmerged).map((caveat) => (
        <Badge key={caveat} text={capitalise(caveat)} tone={caveat.startsWith("the code") ? "warn" : undefined} />
      ))}
    </div>
  );
}

/** Each file links to its timeline. `most` limits how many are shown, and also shortens their paths. */
export function Files({ files, most }: { files: string[]; most?: number }): VNode {
  const shorten = (file: string): string => (most ? file.split("/").slice(-2).join("/") : file);
  return (
    <div class="files">
      {files.slice(0, most).map((file) => (
        <Link key={file} class="file" icon="file" label={shorten(file)} title={file} to={toTimeline({ file })} />
      ))}
      {most && files.length > most && <span>+{files.length - most}</span>}
    </div>
  );
}

export function Title({ memory, matched }: { memory: Memory; matched?: string[] }): VNode {
  const [text, look] = titleRepeatsText(memory) ? [memory.text, "whole"] : [memory.title];
  return <Prose as="h4" look={look} text={text} matched={matched} verbatim={isVerbatim(memory)} />;
}

/** An item of a `facts` list. */
export const renderFact = (label: string, content: VNode): VNode => <li data-label={label}>{content}</li>;

/** A summary's parts start with a label, and so do the facts that quote a terminal or a file. */
const LABELLED = /^(Request|Investigated|Learned|Completed|Next steps|Asked|(Command|Output|Error|Edit|Ran)): (.*)/s;

/** A summary's parts or an observation's facts, without those that the title already says. */
export function renderFacts({ kind, title, text, facts }: Memory): VNode[] {
  return (kind === "summary" ? text.split("\n") : facts).flatMap((fact) => {
    const [, label = "•", codeLabel, words = fact] = LABELLED.exec(fact) ?? [];
    const content = <Prose as="p" look={codeLabel && "code"} text={words} verbatim={Boolean(codeLabel)} />;
    return title.includes(words) ? [] : renderFact(label, content);
  });
}

/** `line` is shown in place of the memory's own first words, and `note` after them. */
type Listed = Memory & { line?: string; note?: ComponentChildren };

function Line({ listed: { line, note, ...memory }, readOnly }: { listed: Listed; readOnly?: boolean }): VNode {
  const { id, kind, title, text, author } = memory;
  const isEdited = editing.value === id && !readOnly;
  const own = clip(kind === "passage" || titleRepeatsText(memory) ? text : title, LINE_CHARS);
  return (
    <li class="memory-line" data-proposal={isProposal(memory)} {...itemProps(memory)}>
      {!readOnly && <SelectBox id={id} />}
      {isEdited && <Editor memory={memory} />}
      <p hidden={isEdited}>
        <Prose text={line ?? own} verbatim={isVerbatim(memory)} /> <Badges memory={memory} /> {note}
        {isProposal(memory) && author && <small>From {author}</small>}
      </p>
      {!readOnly && !isEdited && <Actions memories={[memory]} look="icon" />}
      <Link class="id" label={`#${id}`} to={toMemory(id)} />
    </li>
  );
}

export function Lines({ of, readOnly }: { of: Listed[]; readOnly?: boolean }): VNode {
  return (
    <ul class="lines box">
      {of.map((listed, index) => (
        // A briefing can give a summary two lines in a row, and each needs a key of its own.
        <Line key={of[index - 1]?.id === listed.id ? -listed.id : listed.id} listed={listed} readOnly={readOnly} />
      ))}
    </ul>
  );
}
