/** One line for a host's status bar. Like a hook it skips the argument parser, waits for nothing and never fails. */
import { existsSync, fstatSync, writeSync } from "node:fs";
import { parseObject } from "../core/lines.ts";
import { locate } from "../core/place.ts";
import { plural } from "../core/text.ts";
import { IS_ABANDONED } from "../history/abandoned.ts";
import { listFaults } from "../log/faults.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { findProject } from "../projects/projects.ts";
import { loadConfig } from "../settings/load.ts";
import { closeLeavingWal, databasePath, isBusy, openForReading } from "../store/database.ts";

const WAIT_MS = 100;
const PROBLEM = "problem, run mem doctor";

/** Memories told to the session ?2, then rules, proposals and to-dos of the project ?1 on the branch ?3. */
const COUNTS = `SELECT (SELECT count(DISTINCT abs(memory_id)) FROM shown WHERE session_id IN (SELECT id FROM sessions WHERE ref = ?2)),
  total(role = 'rule' AND NOT proposed), total(role = 'rule' AND proposed), total(role = 'todo' AND coalesce(branch = ?3, 1))
  FROM (SELECT role, proposed, branch FROM memories m WHERE project_id = ?1 AND role IN ('rule', 'todo') AND superseded_at IS NULL AND scope != 'user'
      AND (role = 'rule' OR observer != 'builtin' OR fields ->> 'proved' OR pinned OR edited_at) AND (role = 'rule' OR NOT ${IS_ABANDONED})
    UNION ALL SELECT role, proposed, branch FROM memories WHERE scope = 'user' AND superseded_at IS NULL)`;

/** Claude Code sends its session's id and folder as JSON. */
async function describe(): Promise<string> {
  const input = fstatSync(0).isCharacterDevice() ? "" : await Promise.race([Bun.stdin.text(), Bun.sleep(WAIT_MS)]);
  const { cwd, session_id: session } = parseObject(input ?? "") ?? {};
  const folder = typeof cwd === "string" ? cwd : process.cwd();
  const [place, { settings, unsure }] = [locate(folder), loadConfig()];
  if (unsure || listFaults().length > 0) return PROBLEM;
  if (whyExcluded({ ...place, cwd: folder }, settings)) return "off";
  if (!existsSync(databasePath())) return "on";
  const db = openForReading(WAIT_MS);
  const [row = []] = db.query(COUNTS).values(findProject(db, place)?.id ?? 0, String(session), place.branch ?? null);
  closeLeavingWal(db);
  const [told = 0, rules = 0, proposed = 0, todos = 0] = row.map(Number);
  const parts = [
    told && `${told} recalled`,
    rules && plural(rules, "rule"),
    proposed && `${proposed} proposed`,
    todos && plural(todos, "to-do"),
  ];
  return parts.filter(Boolean).join(" · ") || "on";
}

export async function statusline(): Promise<void> {
  writeSync(1, `mem: ${await describe().catch((error) => (isBusy(error) ? "busy" : PROBLEM))}\n`);
  process.exit(0);
}
