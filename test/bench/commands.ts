/** Every command that reads or writes the store, on two stores of which one is ten times the other. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { formatCount } from "../../src/core/text.ts";
import { MEM } from "../support/sandbox.ts";
import { transcript } from "../support/transcript.ts";
import { markdownTable, race, verdict } from "./measure.ts";
import { STORE_MEMORIES, storeSandbox, WITH_LARGE } from "./stores.ts";

/** What a command has to look at, with the most that ten times the store may cost it, and how often it is timed. */
const JOBS = {
  "a few rows": { growth: 1.5, runs: 7 },
  "a search": { growth: 5, runs: 7 },
  "a share of the store": { growth: 12, runs: 1 },
};

/** Arguments, or a function of the run's number that gives them, by job and name. */
function commandsOf(box) {
  const rows = box.sql(
    `SELECT m.id, s.ref AS session FROM memories m JOIN sessions s ON s.id = m.session_id
     WHERE kind = 'observation' AND m.project_id = (SELECT id FROM projects WHERE name = 'shop') GROUP BY s.id`,
  );
  const [{ id, session }] = rows;
  const oneTurn = (run) =>
    box.write(`new-${run}.jsonl`, transcript(box.cwd).prompt(`step ${run}`).reply("Done.").text());
  const names = ["project-1", "renamed"];
  const backup = join(box.home, "backup.db");
  const model = { MEM_PROVIDER: "ollama", MEM_MODEL: "unused" };
  return {
    "a few rows": {
      "(no command)": [],
      briefing: ["briefing"],
      config: ["config"],
      drain: ["drain"],
      "drain --dry-run": { args: ["drain", "--dry-run"], env: model },
      "edit ID": (run) => ["edit", id, `The API listens on port ${8000 + run}`],
      folders: ["folders"],
      "forget ID": (run) => ["forget", rows[run + 1].id, "--yes"],
      "forget --session --dry-run": ["forget", "--session", session, "--dry-run"],
      "import, one turn": (run) => ["import", oneTurn(run)],
      "pin ID": ["pin", id],
      "unpin ID": ["unpin", id],
      "projects rename": (run) => ["projects", "rename", names[run % 2], names[(run + 1) % 2]],
      remember: (run) => ["remember", `Staging deploy ${run} needs the VPN`],
      "search, no query": ["search"],
      "search --all-projects, no query": ["search", "--all-projects"],
      "search --session": ["search", "--session", session],
      "show ID": ["show", id],
      "sync status": ["sync", "status"],
      "timeline ID": ["timeline", id],
      "export --session": ["export", "--session", session],
    },
    "a search": {
      "search --all-projects": ["search", "why does the push fail", "--all-projects"],
      "search --type": ["search", "push", "--type", "decision"],
      "search --file": ["search", "push", "--file", "internal/**"],
      "search --since": ["search", "push", "--since", "7d"],
      "search --order oldest": ["search", "push", "--order", "oldest"],
    },
    "a share of the store": {
      backup: { args: ["backup", backup], after: () => rmSync(backup) },
      doctor: ["doctor"],
      "export, one project": ["export", "--project", "project-2"],
      "forget --match --dry-run": ["forget", "--match", "zanzibar", "--all-projects", "--dry-run"],
      "forget --before --dry-run": ["forget", "--before", "600d", "--dry-run"],
      projects: ["projects"],
      "projects merge": (run) => ["projects", "merge", `project-${3 + run}`, "project-5"],
      "recap --since 7d": ["recap", "--since", "7d"],
      "refine --dry-run": { args: ["refine", "--since", "7d", "--dry-run"], env: model },
      stats: ["stats"],
      "forget --project": (run) => ["forget", "--project", `project-${6 + run}`, "--yes"],
    },
  };
}

function caseOf(box, command) {
  const { args = command, env, after } = command;
  const cmd = (run) => [MEM, ...(typeof args === "function" ? args(run) : args).map(String)];
  // A command that wakes a drain must not slow the next.
  return { cmd, cwd: box.cwd, env: { ...box.env, ...env }, after: () => box.settle().then(after) };
}

export default async function () {
  const sizes = WITH_LARGE
    ? [STORE_MEMORIES.usual, STORE_MEMORIES.large]
    : [STORE_MEMORIES.usual / 10, STORE_MEMORIES.usual];
  const boxes = [await storeSandbox(sizes[0]), await storeSandbox(sizes[1])];
  const commands = boxes.map(commandsOf);
  const rows = [];
  for (const [job, { growth: most, runs }] of Object.entries(JOBS)) {
    const names = Object.keys(commands[0][job]);
    const cases = names.flatMap((name) =>
      boxes.map((box, at) => [`${at} ${name}`, caseOf(box, commands[at][job][name])]),
    );
    const [, ...results] = await race(Object.fromEntries(cases), runs, runs > 1 ? 1 : 0);
    for (const [at, name] of names.entries()) {
      const [small, big] = results.slice(2 * at);
      const growth = big.cpu / small.cpu;
      const times = [small.median, small.cpu, big.median, big.cpu].map((ms) => formatCount(Math.round(ms)));
      rows.push([`\`${name}\``, job, ...times, `${growth.toFixed(1)}x`, verdict(`${most}x`, growth <= most)]);
    }
  }
  const columns = sizes.flatMap((size) => [`${formatCount(size)} memories: median ms`, "CPU ms"]);
  return markdownTable(["Command", "Looks at", ...columns, "Growth in CPU", "Target"], rows);
}
