/**
 * Cuts real sessions at a seeded random point and writes, into `BENCH_OUT`, the handoff of each and what really followed.
 * One model names the next step from `handoffs/` alone, and another compares that with `followed/` in `verdicts.json`.
 */
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { headAndTail } from "../../src/core/text.ts";
import { describeCall } from "../../src/history/conversation.ts";
import { shared } from "../support/needs.ts";
import { sandbox } from "../support/sandbox.ts";

const SESSIONS = 10;
const SEED = process.env.BENCH_SEED ?? "1";
const FOLLOWING_EVENTS = 14;

const draw = (label, count) => Number(Bun.hash.xxHash3(`${SEED} ${label}`) % BigInt(count));

async function importRows(rows) {
  const box = sandbox();
  await box.ok(["import", box.write("session.jsonl", `${rows.join("\n")}\n`), "--project", "work"]);
  const events = box.sql(
    "SELECT * FROM whole_events WHERE agent IS NULL AND kind IN ('prompt', 'reply', 'tool') ORDER BY time, id",
  );
  return { box, events: events.map((event) => ({ ...event, call: JSON.parse(event.call) })) };
}

/** A random turn in which the agent made calls, cut after a random one of its events, with some of the turn still to come. */
function chooseCut(name, events) {
  const turns = [...Map.groupBy(events, (event) => event.turn_id).values()].filter((turn) => turn.length > 3);
  const turn = turns[draw(`turn ${name}`, turns.length || 1)];
  return turn?.[draw(`event ${name}`, turn.length - 2)];
}

export default async function () {
  const out = process.env.BENCH_OUT;
  if (!out) return "Skipped: set `BENCH_OUT` to a folder for the judges' input.";
  if (existsSync(join(out, "verdicts.json"))) {
    const verdicts = JSON.parse(readFileSync(join(out, "verdicts.json"), "utf8"));
    return `The next step, or an equally good one, in ${verdicts.filter(({ verdict }) => verdict !== "wrong").length} of ${verdicts.length}.`;
  }
  const folder = shared("data/projects/sessions");
  const wanted = process.env.BENCH_PROJECTS?.split(",");
  const files = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".gz") && (wanted?.includes(name.split("/")[1]) ?? true))
    .sort((a, b) => draw(a, 1e9) - draw(b, 1e9));
  for (const part of ["handoffs", "followed"]) mkdirSync(join(out, part), { recursive: true });
  const taken = [];
  for (const name of files) {
    if (taken.length === SESSIONS) break;
    const rows = Buffer.from(Bun.gunzipSync(readFileSync(join(folder, name))))
      .toString()
      .trim()
      .split("\n");
    const { events } = await importRows(rows);
    const cut = chooseCut(name, events);
    if (!cut) continue;
    const end = rows.findIndex((row) => Date.parse(JSON.parse(row).timestamp) > cut.time);
    const before = await importRows(rows.slice(0, end));
    const known = new Set(before.events.map(({ key }) => key));
    const followed = events.filter(({ key, time }) => time >= cut.time && !known.has(key)).slice(0, FOLLOWING_EVENTS);
    const [{ id }] = (await before.box.json(["sessions", "--all-projects"])).sessions;
    const file = `${String(taken.push(name)).padStart(2, "0")}.txt`;
    writeFileSync(join(out, "handoffs", file), await before.box.ok(["handoff", id]));
    const lines = followed.map((event) =>
      event.call ? describeCall(event) : `${event.kind}: ${headAndTail(event.text, 1200)}`,
    );
    writeFileSync(join(out, "followed", file), lines.join("\n"));
  }
  return `Wrote the judges' input for:\n\n${taken.map((name) => `- ${name}`).join("\n")}`;
}
