import type { VNode } from "preact";
import { useContext } from "preact/hooks";
import { isOutput } from "../../../core/memory.ts";
import type { Card } from "../../card.ts";
import { itemProps, Pick } from "../curate/selection.tsx";
import { clock, date, moment } from "../format.ts";
import { Files, isOneText, Labels, TypeIcon } from "../parts/labels.tsx";
import { Link } from "../parts/link.tsx";
import { Facts, listFacts, Title } from "../parts/statement.tsx";
import { Prose } from "../parts/text.tsx";
import { toMemory } from "../route.ts";
import { ProjectsContext } from "../shell/projects.ts";

const SHOWN_FACTS = 3;
const SHOWN_FILES = 3;

/** A card that was `searched` for shows what matched, and says where it is from, since no headings do. */
export function MemoryCard({ card, searched }: { card: Card; searched: boolean }): VNode {
  const { memory, excerpt, matched } = card;
  const { id, kind, type, title, text, time, files, project } = memory;
  const facts = searched ? [] : listFacts(memory).slice(-SHOWN_FACTS);
  const body = searched ? excerpt : kind !== "summary" && facts.length === 0 && text;
  const isCut = searched && Boolean(excerpt) && text !== title;
  const isCode = kind === "passage" && isOutput(type);
  const isAmongOthers = useContext(ProjectsContext).project === "all";
  return (
    <article class="card box" data-kind={kind} {...itemProps(memory)}>
      <TypeIcon type={type} />
      <header>
        <Pick id={id} />
        <Labels card={card} />
        {searched && isAmongOthers && <span>{project}</span>}
        <time title={moment(time)}>{searched ? date(time) : clock(time)}</time>
        <Link class="id" to={toMemory(id)}>
          #{id}
        </Link>
      </header>
      {title && !(isOneText(memory) && isCut) && <Title memory={memory} matched={matched} />}
      {facts.length > 0 && <Facts facts={facts} />}
      {body && body !== title && (!isOneText(memory) || isCut) && (
        <p class="excerpt" data-code={isCode}>
          <Prose text={body} matched={matched} verbatim={isCode || memory.provenance === "user"} />
        </p>
      )}
      <Files files={files} most={SHOWN_FILES} />
    </article>
  );
}
