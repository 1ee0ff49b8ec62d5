/**
 * How true and useful the briefing is on real projects. Rules and must-know facts are scored against labels here. Lines,
 * fixes and injections need a judge: they are written to BENCH_OUT, and verdicts found there are read back.
 *
 * BENCH_PROJECTS  open (the default), aside, all, or names with commas
 * BENCH_STORE     a data folder that already holds the projects, such as one that a model has refined
 * BENCH_OUT       gets briefings.jsonl, fixes.jsonl and injections.jsonl. A judge adds NAME-verdicts.jsonl for each, with rows
 *                 {"n", "verdict"}, and coverage-verdicts.jsonl with rows {"project", "fact", "stated"}
 * BENCH_REPLAY=0  skips the replay, which takes most of the time
 */
import { Database } from "bun:sqlite";
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readEvidence } from "../../src/store/memories.ts";
import { shared } from "../support/needs.ts";
import { sandbox } from "../support/sandbox.ts";
import { replay } from "./briefing-replay.ts";
import { listProjects, readRows, SET_ASIDE, scoreMustKnow, scoreRules, unpackSessions } from "./projects.ts";

const SAMPLE = 100;

/** Each "fixed by" claim, with every call from the failure to the pass. */
function listFixes(db, project) {
  const sql =
    "SELECT m.id, title FROM memories m JOIN projects p ON p.id = project_id WHERE role = 'fix' AND observer = 'builtin' AND p.name = ?";
  const between =
    db.query(`SELECT e.call, e.text FROM whole_events e JOIN turns t ON t.id = e.turn_id WHERE e.id BETWEEN ?1 AND ?2
    AND t.session_id = (SELECT session_id FROM turns WHERE id = (SELECT turn_id FROM events WHERE id = ?1))
    AND e.call ->> 'action' IN ('run', 'edit') ORDER BY e.time, e.id`);
  return db
    .query(sql)
    .all(project)
    .map(({ id, title }) => {
      const [failure, pass] = readEvidence(db, id).filter(({ call }) => call?.action === "run");
      const calls = between.all(failure.id, pass.id).map(({ call, text }, index, all) => {
        const { action, input, failed } = JSON.parse(call);
        return {
          action,
          failed,
          input: input.slice(0, 1200),
          output: text.slice(index % (all.length - 1) === 0 ? -2500 : -300),
        };
      });
      return { project, claim: title, calls };
    });
}

/** The same rows on every run, spread over the projects. */
const sample = (rows) =>
  rows.toSorted((a, b) => Bun.hash.crc32(JSON.stringify(a)) - Bun.hash.crc32(JSON.stringify(b))).slice(0, SAMPLE);
const share = (part, whole) => `${part} of ${whole}${whole > 0 ? ` (${Math.round((100 * part) / whole)}%)` : ""}`;

function report(title, scores, out) {
  const total = (key) => scores.reduce((sum, score) => sum + score[key], 0);
  const isOwn = ({ project }) => scores.some((score) => score.project === project);
  const judged = (name, verdict) => {
    const own = new Set(
      readRows(join(out, `${name}.jsonl`))
        .filter(isOwn)
        .map(({ n }) => n),
    );
    const verdicts = readRows(join(out, `${name}-verdicts.jsonl`)).filter(({ n }) => own.has(n));
    return verdicts.length > 0
      ? share(verdicts.filter((row) => row.verdict === verdict).length, verdicts.length)
      : "not judged";
  };
  const coverage = readRows(join(out, "coverage-verdicts.jsonl")).filter(isOwn);
  const rows = {
    "Lines, and bytes a briefing": `${total("lines")}, ${Math.round(total("bytes") / scores.length)}`,
    "Lines useful": judged("briefings", "useful"),
    "Lines wrong": judged("briefings", "wrong"),
    "Must-know facts stated":
      coverage.length > 0 ? share(coverage.filter(({ stated }) => stated).length, coverage.length) : "not judged",
    "Must-know facts with a key string briefed": share(total("keyed"), total("facts")),
    "Active rules that are right": share(total("right"), total("active")),
    "Clear rules active or proposed": share(total("found"), total("clear")),
    "Fixes true": judged("fixes", "true"),
    "Injections relevant": judged("injections", "relevant"),
  };
  return [
    `| ${title} (${scores.length}) | |`,
    "|---|---|",
    ...Object.entries(rows).map((row) => `| ${row.join(" | ")} |`),
  ].join("\n");
}

export default async function briefing() {
  if (!existsSync(shared("data/projects"))) return "Skipped: needs ../shared.";
  const { BENCH_PROJECTS, BENCH_STORE, BENCH_OUT, BENCH_REPLAY } = process.env;
  const box = sandbox({ MEM_EMBEDDING: "none", ...(BENCH_STORE && { MEM_DATA_DIR: BENCH_STORE }) });
  const out = BENCH_OUT ?? join(box.home, "out");
  const found = { briefings: [], fixes: [], injections: [] };
  const scores = [];
  for (const each of listProjects(BENCH_PROJECTS)) {
    const project = each.name;
    if (!BENCH_STORE) await box.ok(["import", ...unpackSessions(box, each), "--project", project]);
    const { items } = await box.json(["briefing", "--project", project]);
    const text = await box.ok(["briefing", "--project", project]);
    const { rules } = await box.json(["rules", "--project", project]);
    scores.push({
      project,
      lines: items.length,
      bytes: Buffer.byteLength(text),
      ...scoreMustKnow(project, items),
      ...scoreRules(project, rules),
    });
    using db = new Database(join(BENCH_STORE ?? box.data, "mem.db"));
    const heading = (id) =>
      text
        .slice(0, text.indexOf(`\n- #${id} `))
        .match(/(?<=^## ).*/gm)
        ?.at(-1);
    found.briefings.push(...items.map(({ id, text }) => ({ project, heading: heading(id), line: text })));
    found.fixes.push(...listFixes(db, project));
    if (!BENCH_STORE && BENCH_REPLAY !== "0") found.injections.push(...(await replay(each, db)));
  }
  mkdirSync(out, { recursive: true });
  for (const [name, all] of Object.entries(found)) {
    // Verdicts refer to rows by number, so judged rows are never written again.
    if (all.length === 0 || existsSync(join(out, `${name}-verdicts.jsonl`))) continue;
    const rows = name === "briefings" ? all : sample(all);
    writeFileSync(
      join(out, `${name}.jsonl`),
      rows.map((row, index) => `${JSON.stringify({ n: index + 1, ...row })}\n`).join(""),
    );
  }
  const groups = Map.groupBy(scores, ({ project }) =>
    SET_ASIDE.includes(project) ? "Projects set aside" : "Projects tuned on",
  );
  const counts = `${found.fixes.length} fixes and ${found.injections.length} injections in all; at most ${SAMPLE} of each are judged.`;
  return [...[...groups].map(([title, own]) => report(title, own, out)), counts].join("\n\n");
}
