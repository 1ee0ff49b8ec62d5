/** Replays a project session by session, and collects what just-in-time recall injects when it knows only the earlier ones. */
import { join } from "node:path";
import { briefFor } from "../../src/capture/brief.ts";
import { hasFailed } from "../../src/observe/builtin/failure.ts";
import { listProjects } from "../../src/projects/projects.ts";
import { recallMidSession } from "../../src/recall/inject/mid-session.ts";
import { loadConfig } from "../../src/settings/load.ts";
import { openDatabase } from "../../src/store/database.ts";
import { readEvents } from "../../src/store/turns.ts";
import { sandbox } from "../support/sandbox.ts";
import { unpackSessions } from "./projects.ts";

function findOccasion(event) {
  const { kind, text, call } = event;
  if (kind === "prompt") return { on: "prompt", text };
  if (call?.action === "run" && hasFailed(event)) return { on: "failure", command: call.input, error: text };
  return call?.action === "read" && call.files[0] ? { on: "read", file: call.files[0] } : undefined;
}

/** `whole` is a database with all of the project's sessions, from which their events are read. */
export async function replay(project, whole) {
  const box = sandbox({ MEM_EMBEDDING: "none" });
  process.env.MEM_DATA_DIR = box.data;
  const { settings } = loadConfig();
  const injections = [];
  const sessions = whole.query("SELECT id, ref, host FROM sessions").all();
  for (const [index, path] of unpackSessions(box, project).entries()) {
    const text = (await Bun.file(path).text()).slice(0, 20_000);
    const session = sessions.find(({ ref }) => text.includes(ref));
    if (index > 0 && session) {
      using db = openDatabase(10_000, join(box.data, "mem.db"));
      const turns = whole.query("SELECT id, root FROM turns WHERE session_id = ? ORDER BY started_at").all(session.id);
      const place = { kind: "gone", root: turns[0]?.root ?? "/", main: "/", name: project.name };
      const audience = {
        db,
        settings,
        place,
        project: listProjects(db)[0],
        host: session.host,
        agent: "",
        shown: new Set(),
        roomBytes: 10_000,
      };
      audience.shown = new Set((await briefFor({ on: "start", source: "startup" }, audience)).ids);
      // Where sessions overlapped, the store already holds what had not happened yet.
      const knownUntil = db.query("SELECT max(last_at) AS time FROM turns").get().time;
      let request = "";
      for (const event of turns.flatMap(({ id }) => readEvents(whole, id)).filter(({ agent }) => !agent)) {
        const occasion = event.time > knownUntil && findOccasion(event);
        const given = occasion && (await recallMidSession(occasion, audience));
        if (given) {
          const trigger =
            occasion.text?.slice(0, 1200) ??
            occasion.file ??
            `$ ${occasion.command.slice(0, 400)}\n${occasion.error.slice(-1200)}`;
          injections.push({
            project: project.name,
            on: occasion.on,
            requestBefore: request,
            trigger,
            injected: given.text,
          });
          for (const id of given.ids) audience.shown.add(id);
        }
        if (event.kind === "prompt") request = event.text.slice(0, 400);
      }
    }
    await box.ok(["import", path, "--project", project.name]);
  }
  return injections;
}
