/** Reading what can still be read from a damaged database into a sound one. */
import type { SQLQueryBindings } from "bun:sqlite";
import { errorCode } from "../core/errors.ts";
import { repairVectors } from "../embed/pass.ts";
import { type Db, migrate, schemaVersion, selectColumn, selectRows, write } from "../store/database.ts";
import { reindex } from "../store/indexing.ts";

/** Attempts to skip past damaged pages. The skips grow, so this many cover about 250,000 lost rows. */
const MAX_PROBES = 5000;

type Row = SQLQueryBindings[];

/** What SQLite finds wrong first, or undefined when the database is sound. */
export function findDamage(db: Db): string | undefined {
  if (!scan(db, "SELECT 1 FROM keywords LIMIT 0", () => {})) return "its keyword index cannot be read";
  const report = selectColumn<string>(db, "PRAGMA quick_check(1)").join("\n");
  return report.split("\n").find((line) => line !== "ok" && !line.startsWith("*"));
}

/** Passes each row to `take`. Returns false if damage stopped the query before its end. */
function scan(db: Db, sql: string, take: (row: Row) => void): boolean {
  try {
    using statement = db.prepare<Record<string, SQLQueryBindings>, []>(sql);
    for (const row of statement.iterate()) take(Object.values(row));
    return true;
  } catch (error) {
    // A disk that fails now must stop the repair, or readable rows would be given up as damaged.
    if (/^SQLITE_(FULL|IOERR)/.test(errorCode(error))) throw error;
    return false;
  }
}

/** Returns whether the whole table could be read. */
function copyTable(from: Db, to: Db, table: string, hasRowid: boolean): boolean {
  const described = "SELECT name, pk FROM pragma_table_info(?) ORDER BY pk";
  const columns = selectRows<{ name: string; pk: number }>(to, described, table);
  const names = columns.map(({ name }) => `"${name}"`);
  const insert = to.query(`INSERT OR IGNORE INTO ${table} (${names}) VALUES (${names.map(() => "?")})`);
  if (!hasRowid) {
    const take = (row: Row): void => void insert.run(...row);
    const backwards = columns.filter(({ pk }) => pk > 0).map(({ name }) => `"${name}" DESC`);
    if (scan(from, `SELECT ${names} FROM ${table} NOT INDEXED`, take)) return true;
    scan(from, `SELECT ${names} FROM ${table} ORDER BY ${backwards}`, take);
    return false;
  }
  let last = 0;
  const take = ([rowid, ...row]: Row): void => {
    last = Math.max(last, Number(rowid));
    insert.run(...row);
  };
  for (let probe = 0; probe < MAX_PROBES; probe++) {
    if (scan(from, `SELECT rowid AS _row, ${names} FROM ${table} NOT INDEXED WHERE rowid > ${last}`, take))
      return probe === 0;
    last += 1 + Math.floor(probe / 50);
  }
  return false;
}

/** Creates a placeholder project, turn or session for rows whose parent was lost, so that they can still be found. */
const ADOPT_ORPHANS = `
INSERT INTO projects (id, name, kind) SELECT DISTINCT project_id, 'recovered-' || project_id, 'apart' FROM
  (SELECT project_id FROM memories UNION SELECT project_id FROM turns) WHERE project_id NOT IN (SELECT id FROM projects);
INSERT INTO projects (name, kind) SELECT 'recovered', 'apart'
  WHERE EXISTS (SELECT 1 FROM events WHERE turn_id NOT IN (SELECT id FROM turns));
INSERT INTO turns (id, gid, session_id, ref, project_id, anchored, imported, started_at, last_at, closed)
  SELECT turn_id, lower(hex(randomblob(16))), coalesce((SELECT session_id FROM memories m WHERE m.turn_id = e.turn_id), 0), turn_id,
    coalesce((SELECT project_id FROM memories m WHERE m.turn_id = e.turn_id), (SELECT max(id) FROM projects)), 1, 1, min(time), max(time), 1
  FROM events e WHERE turn_id NOT IN (SELECT id FROM turns) GROUP BY turn_id;
INSERT INTO sessions (id, host, ref, started_at) SELECT session_id, 'unknown', 'recovered-' || session_id, min(started_at)
  FROM turns WHERE session_id NOT IN (SELECT id FROM sessions) GROUP BY session_id;
INSERT OR IGNORE INTO project_keys (key, project_id) SELECT iif(remote IS NULL, 'path:' || root, 'remote:' || remote), id
  FROM projects WHERE coalesce(remote, root) IS NOT NULL AND merged_as IS NULL;
UPDATE memories SET session_id = NULL WHERE session_id NOT IN (SELECT id FROM sessions);
UPDATE memories SET turn_id = NULL WHERE turn_id NOT IN (SELECT id FROM turns);
UPDATE memories SET superseded_by = NULL WHERE superseded_by NOT IN (SELECT id FROM memories);
`;

/** An event's text is in its passages. An event that lost one is deleted, so that an import can restore it whole. */
const MEND_EVENTS = `
DELETE FROM events WHERE EXISTS (SELECT 1 FROM json_each(pieces) p WHERE p.type = 'integer' AND p.atom NOT IN (SELECT id FROM memories));
INSERT OR IGNORE INTO evidence SELECT p.atom, e.id FROM events e, json_each(e.pieces) p WHERE p.type = 'integer';
UPDATE turns SET events = (SELECT count(*) FROM events WHERE turn_id = turns.id);
UPDATE turns SET pending = events, distilled_to = 0 WHERE NOT pruned;
`;

function dropDangling(db: Db): void {
  const links = `SELECT DISTINCT c."table" AS child, c.parent, l."from" AS column, l.on_delete AS action
    FROM pragma_foreign_key_check c JOIN pragma_foreign_key_list(c."table") l ON l.id = c.fkid`;
  for (const { child, parent, column, action } of selectRows<Record<string, string>>(db, links)) {
    const change = action === "SET NULL" ? `UPDATE ${child} SET ${column} = NULL` : `DELETE FROM ${child}`;
    db.run(`${change} WHERE ${column} NOT IN (SELECT rowid FROM ${parent})`);
  }
}

const TABLES = `SELECT name, NOT wr AS hasRowid FROM pragma_table_list
  WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%'`;

/** Both must have the same schema. Returns the tables that lost rows. */
function copyTables(from: Db, to: Db): string[] {
  const tables = selectRows<{ name: string; hasRowid: boolean }>(to, TABLES);
  const triggers = selectRows<{ name: string; sql: string }>(to, "SELECT * FROM sqlite_schema WHERE type = 'trigger'");
  to.run("PRAGMA foreign_keys = OFF");
  return to.transaction(() => {
    // The new device id is kept only if the old one cannot be read.
    const device = to.query("DELETE FROM state RETURNING key, value").values();
    // Triggers must not fire: the rows that they made are among those being copied, or are rebuilt below.
    for (const { name } of triggers) to.run(`DROP TRIGGER ${name}`);
    const damaged = tables.filter(({ name, hasRowid }) => !copyTable(from, to, name, hasRowid)).map(({ name }) => name);
    for (const row of device) to.query("INSERT OR IGNORE INTO state VALUES (?, ?)").run(...row);
    scan(from, "SELECT seq, name FROM sqlite_sequence", (row) =>
      to.query("UPDATE sqlite_sequence SET seq = max(seq, ?) WHERE name = ?").run(...row),
    );
    to.run(ADOPT_ORPHANS);
    dropDangling(to);
    to.run("INSERT INTO keywords (keywords) VALUES ('rebuild')");
    for (const trigger of triggers) to.run(trigger.sql);
    return damaged;
  })();
}

/** Copies every readable row of `from` into the empty `to`, and migrates that. Returns the tables that lost rows. */
export function salvage(from: Db, to: Db): string[] {
  migrate(to, schemaVersion(from) || undefined);
  const damaged = copyTables(from, to);
  to.run("PRAGMA foreign_keys = ON");
  migrate(to);
  write(to, () => {
    reindex(to);
    repairVectors(to);
    // Memories that were lost are made again from their events, and the others keep their ids.
    if (damaged.some((name) => ["memories", "evidence", "turns", "events"].includes(name))) to.run(MEND_EVENTS);
    // An import may bring lost events back, so no file counts as already read.
    to.run("DELETE FROM imported_files");
  });
  return damaged;
}
