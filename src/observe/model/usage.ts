/** What the model observer spent, and the other counts behind `mem stats` and the viewer's charts. */
import { dayOf } from "../../core/time.ts";
import type { Db } from "../../store/database.ts";

export interface Spend {
  projectId: number;
  provider: string;
  model: string;
  inputTokens: number;
  outputTokens: number;
  chargedTokens: number;
}

export function noteSpend(db: Db, { projectId, provider, model, ...tokens }: Spend): void {
  // The project may have been forgotten during the call, which was paid for all the same.
  db.query("INSERT INTO usage VALUES (NULL, ?, (SELECT id FROM projects WHERE id = ?), ?, ?, ?, ?, ?)").run(
    dayOf(Date.now()),
    projectId,
    provider,
    model,
    tokens.inputTokens,
    tokens.outputTokens,
    tokens.chargedTokens,
  );
}

export function chargedToday(db: Db): number {
  const sql = "SELECT total(charged_tokens) AS tokens FROM usage WHERE day = ?";
  return db.query<{ tokens: number }, [string]>(sql).get(dayOf(Date.now()))?.tokens ?? 0;
}

export interface Usage {
  modelCalls: number;
  /** As the provider reported them. */
  inputTokens: number;
  outputTokens: number;
  /** Estimated from the bytes that hooks put into context windows. */
  injectedTokens: number;
}

export interface Counts extends Usage {
  events: number;
  /** Events that are not yet distilled. */
  pending: number;
  memories: number;
}

export interface Stats extends Counts {
  /** Oldest first, with a row for each day and project that had a model call or an injection. */
  days: (Usage & { day: string; project: string })[];
  projects: (Counts & { project: string })[];
}

const USED = `SELECT day, project_id, 1 AS calls, input_tokens AS input, output_tokens AS output, 0 AS injected FROM usage
  UNION ALL SELECT day, project_id, 0, 0, 0, tokens FROM injected`;
const USAGE_COLUMNS = `total(calls) AS modelCalls, total(input) AS inputTokens, total(output) AS outputTokens,
  total(injected) AS injectedTokens`;
const COUNT_COLUMNS = `total(events) AS events, total(pending) AS pending, total(memories) AS memories, ${USAGE_COLUMNS}`;
const COUNTED = `SELECT project_id, 0 AS events, 0 AS pending, 0 AS memories, calls, input, output, injected FROM (${USED})
  UNION ALL SELECT project_id, sum(events), sum(pending), 0, 0, 0, 0, 0 FROM turns GROUP BY project_id
  UNION ALL SELECT project_id, 0, 0, count(*), 0, 0, 0, 0 FROM memories GROUP BY project_id`;

/** The counts of one project, or of all. */
export function statsOf(db: Db, projectId?: number): Stats {
  const rows = <Row>(columns: string, from: string, rest: string): Row[] =>
    db
      .query<Row, [number | null]>(
        `SELECT ${columns} FROM (${from}) LEFT JOIN projects p ON p.id = project_id
         WHERE ?1 IS NULL OR project_id = ?1 ${rest}`,
      )
      .all(projectId ?? null);
  const project = "coalesce(p.name, '(forgotten)') AS project";
  return {
    ...(rows<Counts>(COUNT_COLUMNS, COUNTED, "")[0] as Counts),
    days: rows(`day, ${project}, ${USAGE_COLUMNS}`, USED, "GROUP BY day, project_id ORDER BY day, project"),
    projects: rows(`${project}, ${COUNT_COLUMNS}`, COUNTED, "GROUP BY project_id ORDER BY events DESC, project"),
  };
}
