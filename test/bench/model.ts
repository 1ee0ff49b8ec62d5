/**
 * The model observer on real projects, through `tools/relay.py`, whose requests someone has to answer.
 * `MEM_BENCH_RELAY=FOLDER npm run bench model` imports each project's sessions one at a time and refines each before the
 * next. Requests appear in FOLDER/PROJECT/relay, and one that was answered in an earlier run gets the same reply again.
 * A judge reads FOLDER/PROJECT/briefing.txt and adds verdicts.jsonl beside it, with rows {"id", "verdict"} for its lines and
 * {"fact", "stated"} for the must-know facts. MEM_BENCH_SCORE_ONLY=1 scores a finished run again, and reads those back.
 */
import { Database } from "bun:sqlite";
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { formatCount, hashParts } from "../../src/core/text.ts";
import { shared } from "../support/needs.ts";
import { MEM } from "../support/sandbox.ts";
import { draftsOf } from "../support/sessions.ts";
import { markdownTable } from "./measure.ts";
import { listProjects, readLabels, readRows, scoreMustKnow } from "./projects.ts";

const { MEM_BENCH_RELAY: FOLDER, BENCH_PROJECTS = "aside", MEM_BENCH_SCORE_ONLY } = process.env;

function readSessions(project) {
  const paths = new Bun.Glob(`*/${project}/*.gz`).scanSync({ cwd: shared("data/projects/sessions"), absolute: true });
  const sessions = [...paths].map((path) => {
    const text = Buffer.from(Bun.gunzipSync(readFileSync(path))).toString();
    const drafts = draftsOf(Bun.JSONL.parse(text));
    return { text, id: drafts[0].session, start: drafts[0].time, end: drafts.at(-1).time };
  });
  return sessions.sort((a, b) => a.end - b.end);
}

/** Keeps each reply under its request's digest, and gives it to the same request in a later run. */
function reuseReplies(relay, saved) {
  for (const name of readdirSync(relay).filter((file) => file.endsWith(".request"))) {
    const reply = join(relay, name.replace("request", "reply"));
    const copy = join(saved, hashParts(readFileSync(join(relay, name), "utf8")));
    if (existsSync(reply)) copyFileSync(reply, copy);
    else if (existsSync(copy)) {
      copyFileSync(copy, `${reply}.part`);
      renameSync(`${reply}.part`, reply);
    }
  }
}

async function mem(executable, folder, ...args) {
  const env = { HOME: join(folder, "home"), PATH: process.env.PATH, TZ: "UTC" };
  const child = Bun.spawn([executable, ...args], { cwd: env.HOME, env, stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  if (code !== 0) throw new Error(`mem ${args.join(" ")}: ${stderr}`);
  return args.includes("--json") ? JSON.parse(stdout) : stdout;
}

/** Writes `briefed.json`: for each session, the ids in the briefing that it started with. */
async function replay(executable, project) {
  const folder = join(FOLDER, project);
  const [home, relay, saved] = ["home", "relay", "saved"].map((name) => join(folder, name));
  for (const path of [home, relay, join(folder, "finished")]) rmSync(path, { recursive: true, force: true });
  for (const path of [join(home, ".mem"), relay, saved]) mkdirSync(path, { recursive: true });
  const spare = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const { port } = spare;
  spare.stop(true);
  const server = Bun.spawn(["python3", shared("tools/relay.py"), relay, String(port)]);
  const timer = setInterval(reuseReplies, 300, relay, saved);
  const model = { model: "relay", modelWindow: 128_000, llmTimeoutMs: 3_600_000, embedding: "none" };
  const settings = { provider: "openai-compatible", baseUrl: `http://127.0.0.1:${port}/v1`, ...model };
  writeFileSync(join(home, ".mem/settings.json"), JSON.stringify(settings));
  const run = (...args) => mem(executable, folder, ...args, "--project", project);
  const briefings = [];
  const sessions = readSessions(project);
  try {
    await Bun.sleep(3000);
    for (const { text, id, end } of sessions) {
      writeFileSync(join(folder, "session.jsonl"), text);
      await run("import", join(folder, "session.jsonl"));
      await run("refine", "--yes");
      briefings.push({ id, end, ids: (await run("briefing", "--json")).items.map((item) => item.id) });
    }
    // A session that overlaps another starts without what that one will teach.
    const startOf = ({ id, start }) => briefings.findLast((after) => after.end <= start && after.id !== id)?.ids ?? [];
    writeFileSync(join(folder, "briefed.json"), JSON.stringify(sessions.map((each) => [each.id, startOf(each)])));
  } finally {
    reuseReplies(relay, saved);
    clearInterval(timer);
    server.kill();
    writeFileSync(join(folder, "finished"), "");
  }
}

const plain = (text) => text.toLowerCase().replace(/[^\p{L}\d]/gu, "");

/** Two quotations of one wish: one holds the other, or they share a stretch of half the shorter. */
function overlaps(first, second) {
  const [short, long] = [plain(first), plain(second)].sort((a, b) => a.length - b.length);
  const length = Math.max(Math.min(short.length, 12), Math.ceil(short.length / 2));
  const starts = Array.from({ length: short.length - length + 1 }, (_, start) => start);
  return length > 0 && starts.some((start) => long.includes(short.slice(start, start + length)));
}

async function score(executable, project) {
  const folder = join(FOLDER, project);
  const run = (...args) => mem(executable, folder, ...args, "--project", project, "--json");
  const [{ rules }, { items }, stats] = [await run("rules"), await run("briefing"), await run("stats")];
  const verdicts = readRows(join(folder, "verdicts.jsonl"));
  const { lines = [], facts = [] } = Object.groupBy(verdicts, (row) => (row.verdict ? "lines" : "facts"));
  if (verdicts.length === 0)
    writeFileSync(join(folder, "briefing.txt"), await mem(executable, folder, "briefing", "--project", project));
  const briefed = new Map(JSON.parse(readFileSync(join(folder, "briefed.json"), "utf8")));
  using db = new Database(join(folder, "home/.mem/mem.db"), { readonly: true });
  const everyRule = db
    .query("SELECT id, fields ->> 'quote' AS quote FROM memories WHERE role = 'rule' AND NOT proposed")
    .all();
  const said = readLabels("rules", project);
  const states = (rule, wish) => said.some((row) => row.rule === wish && overlaps(row.quote, rule.quote ?? ""));
  const kept = rules.filter(({ status }) => status === "active");
  const clear = [...new Set(said.filter((row) => row.strength === "clear" && !row.lifted).map((row) => row.rule))];
  const repeats = said.filter((row) => row.repeats);
  const order = [...briefed.keys()];
  const saidEarlier = (repeat) =>
    said.some((row) => row.rule === repeat.rule && order.indexOf(row.session) < order.indexOf(repeat.session));
  const wasBriefed = ({ session, rule: wish }) =>
    everyRule.some((rule) => briefed.get(session)?.includes(rule.id) && states(rule, wish));
  const keys = scoreMustKnow(project, items);
  const share = (rows, holds) => [rows.filter(holds).length, rows.length];
  return [
    share(clear, (wish) => kept.some((rule) => states(rule, wish))),
    share(kept, (rule) => said.some((row) => states(rule, row.rule))),
    share(repeats, wasBriefed),
    share(repeats.filter(saidEarlier), wasBriefed),
    [keys.keyed, keys.facts],
    share(facts, ({ stated }) => stated),
    share(lines, ({ verdict }) => verdict === "useful"),
    share(lines, ({ verdict }) => verdict === "wrong"),
    [stats.inputTokens, briefed.size],
  ];
}

export default async function bench() {
  if (!FOLDER) return "Skipped: set MEM_BENCH_RELAY to a folder, and have a model answer the requests in it.";
  const projects = listProjects(BENCH_PROJECTS)
    .map(({ name }) => name)
    .sort();
  // A run takes as long as its answers do, and must not change builds on the way.
  const executable = join(FOLDER, `mem-${process.pid}`);
  mkdirSync(FOLDER, { recursive: true });
  copyFileSync(MEM, executable);
  if (!MEM_BENCH_SCORE_ONLY) await Promise.all(projects.map((project) => replay(executable, project)));
  const scores = await Promise.all(projects.map((project) => score(executable, project)));
  rmSync(executable);
  const total = scores.reduce((sum, row) =>
    sum.map(([part, all], index) => [part + row[index][0], all + row[index][1]]),
  );
  const format = (row) => [
    ...row.slice(0, -1).map(([part, all]) => `${part} of ${all} (${Math.round((100 * part) / (all || 1))}%)`),
    formatCount(Math.round(row.at(-1)[0] / row.at(-1)[1])),
  ];
  const repeats = ["Repeats already briefed", "Of those first said in an earlier session"];
  const judged = ["Must-know keys", "Must-know stated", "Lines useful", "Lines wrong"];
  return markdownTable(
    ["Project", "Clear rules kept", "Kept rules right", ...repeats, ...judged, "Input tokens a session"],
    [...scores.map((row, index) => [projects[index], ...format(row)]), ["All", ...format(total)]],
  );
}
