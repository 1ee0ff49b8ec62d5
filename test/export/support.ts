import { Database } from "bun:sqlite";
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { sandbox } from "../support/sandbox.ts";
import { scratch } from "../support/scratch.ts";
import { transcript } from "../support/transcript.ts";

const ORIGIN = "https://example.com/acme/shop.git";
export const SECRET = ["ghp", "aB3dE5fG7hI9jK1lM3nO5pQ7rS9tU1vW3xY5"].join("_");

/** A machine with a clone of `shop`, where only the test decides when to sync. */
export function device(settings = {}) {
  const box = sandbox();
  box.git(box.cwd, "remote", "add", "origin", ORIGIN);
  box.write(".mem/settings.json", JSON.stringify({ syncIntervalMinutes: 0, ...settings }));
  return box;
}

export function bareRepository() {
  const path = scratch();
  Bun.spawnSync(["git", "init", "-q", "--bare", path]);
  return path;
}

/** Every line that was ever added to a repository. */
export const historyOf = (path) => Bun.spawnSync(["git", "-C", path, "log", "--all", "-p"]).stdout.toString();

export const remember = async (box, text, ...flags) =>
  Number(/#(\d+)/.exec(await box.ok(["remember", text, ...flags]))[1]);

export const titlesOf = (box) =>
  box.sql("SELECT title FROM memories WHERE kind = 'observation' ORDER BY title").map(({ title }) => title);

export const idOf = (box, text) =>
  box.sql("SELECT id FROM memories WHERE kind = 'observation' AND instr(title, ?)", text)[0].id;

/** All that two stores must agree on. */
export const STATE = `SELECT m.gid, m.kind, m.type, m.role, m.title, m.text, m.facts, m.concepts, m.files, m.time, m.branch, m.weight,
  m.subject, m.provenance, m.author, m.device, m.observer, m.pinned, m.edited_at, m.superseded_at, m.fields, m.status, m.reason, m.scope,
  p.name AS project,
  (SELECT gid FROM memories WHERE id = m.superseded_by) AS successor, (SELECT ref FROM sessions WHERE id = m.session_id) AS session
  FROM memories m JOIN projects p ON p.id = m.project_id`;

/** Imports a session with a rule, an edit and a value. */
export async function work(box, cwd = box.cwd, word = "quokka") {
  const log = transcript(cwd)
    .prompt(`Always run the ${word} linter before committing. Now raise the upload limit.`)
    .tool(
      "Edit",
      { file_path: `${cwd}/src/upload.ts`, old_string: "const limit = 5", new_string: "const limit = 50" },
      "",
    )
    .run("./build.sh", `BUILD_TAG=a81f3\nraw-${word}-output done`)
    .reply("I raised the upload limit to 50 MB in src/upload.ts.");
  const path = box.write(`${log.sessionId}.jsonl`, log.text());
  await box.ok(["import", path]);
  return { log, path };
}

const TABLES = `
CREATE TABLE sdk_sessions (id INTEGER PRIMARY KEY, content_session_id, memory_session_id, project, user_prompt, started_at_epoch);
CREATE TABLE observations (id INTEGER PRIMARY KEY, memory_session_id, project, type, title, subtitle, narrative, text, facts,
  concepts, files_read, files_modified, created_at, created_at_epoch, a_later_column);
CREATE TABLE user_prompts (id INTEGER PRIMARY KEY, content_session_id, prompt_number, prompt_text, created_at_epoch)`;

/** A database in claude-mem's form, in WAL mode and left open as its worker leaves it. It has no table of summaries. */
export function claudeMem(path) {
  mkdirSync(dirname(path), { recursive: true });
  const db = new Database(path);
  db.run(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; ${TABLES}`);
  let time = Date.parse("2026-05-01T10:00:00Z");
  function insert(table, row) {
    const values = Object.values(row).map((value) => (Array.isArray(value) ? JSON.stringify(value) : value));
    db.query(`INSERT INTO ${table} (${Object.keys(row)}) VALUES (${values.map(() => "?")})`).run(...values);
  }
  function session(project, user_prompt = "Carry on") {
    const ref = crypto.randomUUID();
    insert("sdk_sessions", {
      content_session_id: ref,
      memory_session_id: `m-${ref}`,
      project,
      user_prompt,
      started_at_epoch: time,
    });
    return (title, more = {}) => {
      time += 1000;
      insert("observations", {
        memory_session_id: `m-${ref}`,
        project,
        type: "discovery",
        title,
        created_at_epoch: time,
        ...more,
      });
    };
  }
  return { db, path, session, [Symbol.dispose]: () => db.close() };
}
