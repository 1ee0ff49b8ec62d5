/** The counts behind `mem stats` and the viewer's charts: what memory costs, and what came of it. */
import { errorLines } from "../observe/builtin/failure.ts";
import { type Db, selectRows } from "../store/database.ts";
import { OUTCOMES } from "./log.ts";

const RECURRING_ERRORS = 5;

/** Tokens in and out are as the provider reported them. Those injected are estimated from the bytes that hooks sent. */
export type Usage = Record<"modelCalls" | "inputTokens" | "outputTokens" | "injectedTokens", number>;

/** `pending` counts the events that are not yet distilled. */
type Counts = Usage & Record<"events" | "pending" | "memories", number>;

export interface Stats extends Counts {
  /** Oldest first, with a row for each day and project that had a model call or an injection. */
  days: (Usage & { day: string; project: string })[];
  projects: (Counts & { project: string })[];
}

const USAGE_ROWS = `SELECT day, project_id, 1 AS calls, input_tokens AS input, output_tokens AS output, 0 AS injected FROM usage
  UNION ALL SELECT date(time / 1000, 'unixepoch', 'localtime'), project_id, 0, 0, 0, tokens FROM injections WHERE tokens`;
const USAGE_COLUMNS = `total(calls) AS modelCalls, total(input) AS inputTokens, total(output) AS outputTokens,
  total(injected) AS injectedTokens`;
const COUNT_COLUMNS = `total(events) AS events, total(pending) AS pending, total(memories) AS memories, ${USAGE_COLUMNS}`;
const COUNT_ROWS = `SELECT project_id, 0 AS events, 0 AS pending, 0 AS memories, calls, input, output, injected FROM (${USAGE_ROWS})
  UNION ALL SELECT project_id, sum(events), sum(pending), 0, 0, 0, 0, 0 FROM turns GROUP BY project_id
  UNION ALL SELECT project_id, 0, 0, count(*), 0, 0, 0, 0 FROM memories GROUP BY project_id`;

/** The counts of one project, or of all. */
export function countStats(db: Db, projectId?: number): Stats {
  const rows = <Row>(columns: string, from: string, rest: string): Row[] => {
    const sql = `SELECT ${columns} FROM (${from}) LEFT JOIN projects p ON p.id = project_id WHERE ?1 IS NULL OR project_id = ?1`;
    return selectRows<Row>(db, `${sql} ${rest}`, projectId);
  };
  const project = "coalesce(p.name, '(forgotten)') AS project";
  return {
    ...(rows<Counts>(COUNT_COLUMNS, COUNT_ROWS, "")[0] as Counts),
    days: rows(`day, ${project}, ${USAGE_COLUMNS}`, USAGE_ROWS, "GROUP BY day, project_id ORDER BY day, project"),
    projects: rows(`${project}, ${COUNT_COLUMNS}`, COUNT_ROWS, "GROUP BY project_id ORDER BY events DESC, project"),
  };
}

/** A memory counts once for each session that was told it. `OUTCOMES` defines `opened` and `used`. */
export interface Benefit extends Record<"injections" | "sessions" | "told" | "opened" | "used", number> {
  /** Known errors that came back and had their fix recalled, and how often the agent then applied it. */
  fixesRecalled: number;
  fixesApplied: number;
  /** Errors that more than one session met, the most widespread first. */
  recurringErrors: { error: string; project: string; sessions: number; times: number; last: number }[];
}

/** For one project or all, from a time on. */
export function countBenefit(db: Db, projectId?: number, since = 0): Benefit {
  const countOnce = (outcome: string): string =>
    `count(DISTINCT iif(${outcome}, coalesce(session_id, -i.id) || ' ' || told.value, NULL))`;
  const counts = `SELECT count(DISTINCT i.id) AS injections, count(DISTINCT session_id) AS sessions, ${countOnce("TRUE")} AS told,
    ${countOnce(OUTCOMES.opened)} AS opened, ${countOnce(OUTCOMES.used)} AS used, ${countOnce(OUTCOMES.recurred)} AS fixesRecalled,
    ${countOnce(`${OUTCOMES.recurred} AND ${OUTCOMES.used}`)} AS fixesApplied FROM injections i, json_each(i.ids) told
    WHERE occasion != 'open' AND (?1 IS NULL OR project_id = ?1) AND time >= ?2`;
  const recurring = `SELECT (SELECT text FROM whole_events WHERE id = event) AS error, project, sessions, times, last FROM (
    SELECT e.id AS event, p.name AS project, count(DISTINCT t.session_id) AS sessions, count(*) AS times, max(e.time) AS last
    FROM failures f CROSS JOIN events e ON e.id = f.event_id CROSS JOIN turns t ON t.id = e.turn_id JOIN projects p ON p.id = t.project_id
    WHERE (?1 IS NULL OR t.project_id = ?1) AND e.time >= ?2 AND NOT t.pruned GROUP BY t.project_id, f.error HAVING sessions > 1
    ORDER BY sessions DESC, last DESC LIMIT ${RECURRING_ERRORS})`;
  const errors = selectRows<Benefit["recurringErrors"][number]>(db, recurring, projectId, since);
  const recurringErrors = errors.map((row) => ({ ...row, error: errorLines(row.error)[0] ?? "" }));
  return { ...(selectRows<Benefit>(db, counts, projectId, since)[0] as Benefit), recurringErrors };
}
