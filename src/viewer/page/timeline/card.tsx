import type { VNode } from "preact";
import type { Card } from "../../card.ts";
import { clock, date, moment } from "../format.ts";
import { Facts } from "../parts/facts.tsx";
import { Files, Labels, TypeIcon } from "../parts/labels.tsx";
import { Link } from "../parts/link.tsx";
import { SummaryParts } from "../parts/summary.tsx";
import { Title } from "../parts/title.tsx";
import { toMemory } from "../route.ts";
import { Excerpt } from "./excerpt.tsx";

const SHOWN_FACTS = 2;
const SHOWN_FILES = 3;

interface Props {
  card: Card;
  open: boolean;
  /** It shows what matched instead of its first facts. */
  searched: boolean;
  /** How much it must say of where it is from, which the headings above it do not. */
  origin: "time" | "date" | "project";
}

function Body({ card, searched }: Pick<Props, "card" | "searched">): VNode | null {
  const { memory, excerpt } = card;
  const { kind, title, text, facts } = memory;
  const body = searched ? excerpt : text;
  if (!searched && kind === "summary") return <SummaryParts text={text} title={title} brief />;
  // Facts often retell the title, and an outcome's title already says what was asked.
  const news = facts.filter((fact) => !title.includes(fact.replace(/^(Command|Error): /, "").slice(0, 40)));
  if (!searched && news.length > 0) return <Facts facts={news.slice(0, SHOWN_FACTS)} />;
  if (!body || body === title || (!searched && memory.role === "outcome")) return null;
  return <Excerpt text={body} card={card} />;
}

export function MemoryCard({ card, open, searched, origin }: Props): VNode {
  const { id, kind, type, title, time, files, project, supersededAt } = card.memory;
  return (
    <article class="entry" data-card={id} data-kind={kind} data-open={open} data-superseded={supersededAt !== null}>
      <TypeIcon type={type} />
      <div class="card box">
        <header>
          <Labels card={card} />
          {origin === "project" && <span>{project}</span>}
          <time title={moment(time)}>{origin === "time" ? clock(time) : date(time)}</time>
          <Link class="card-link id" to={toMemory(id)}>
            #{id}
          </Link>
        </header>
        {title && <Title memory={card.memory} matched={card.matched} />}
        <Body card={card} searched={searched} />
        <Files files={files} most={SHOWN_FILES} />
      </div>
    </article>
  );
}
