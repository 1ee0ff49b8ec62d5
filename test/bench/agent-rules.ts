/**
 * How often an agent saves a rule rightly and wrongly. With MEM_BENCH_FOLDER set, the first run writes `cases.json`: what
 * the MCP server tells an agent, and real prompts. A model answers in `calls.json`, and the second run plays its calls.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { splitMessage } from "../../src/core/speakers.ts";
import { hashParts, oneLine } from "../../src/core/text.ts";
import { connect } from "../support/mcp.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";
import { listProjects, readLabels } from "./projects.ts";

const EACH_KIND = 25;
const PROMPT_CHARS = 2000;

/** Prompts that hold a labelled rule, clear ones first, and as many that hold none, in an order that hides which is which. */
async function chooseCases() {
  const box = sandbox();
  for (const { name, folder } of listProjects("aside")) await box.ok(["import", folder, "--project", name]);
  const rows = box.sql(`SELECT p.name AS project, e.text FROM whole_events e JOIN turns t ON t.id = e.turn_id
    JOIN projects p ON p.id = t.project_id WHERE e.kind = 'prompt' AND e.agent IS NULL GROUP BY e.text`);
  const prompts = rows
    .map(({ project, text }) => {
      const prompt = splitMessage(text).typed;
      const said = readLabels("rules", project).filter((label) => oneLine(prompt).includes(oneLine(label.quote)));
      const strength = said.some((label) => label.strength === "clear") ? "clear" : said[0]?.strength;
      return { id: hashParts(prompt).slice(0, 6), prompt, strength: strength ?? "none" };
    })
    .filter(({ prompt }) => prompt.length >= 20 && prompt.length <= PROMPT_CHARS)
    .sort((a, b) => a.id.localeCompare(b.id));
  const { clear = [], arguable = [], none = [] } = Object.groupBy(prompts, ({ strength }) => strength);
  const chosen = [...[...clear, ...arguable].slice(0, EACH_KIND), ...none.slice(0, EACH_KIND)];
  return prompts.filter((each) => chosen.includes(each));
}

async function play(prompt, calls = []) {
  const box = sandbox();
  await session(box).prompt(prompt);
  await using mcp = await connect(box);
  const replies = [];
  for (const call of calls.filter(({ role }) => role === "rule")) replies.push(await mcp.call("remember", call));
  if (replies.some((reply) => reply.startsWith("Kept"))) return "rule in force";
  return replies.length > 0 ? "proposal" : "no rule";
}

export default async function bench() {
  const folder = process.env.MEM_BENCH_FOLDER;
  if (!folder) return "Set MEM_BENCH_FOLDER to a folder for the cases and a model's answers.";
  const cases = await chooseCases();
  if (!existsSync(join(folder, "calls.json"))) {
    await using mcp = await connect(sandbox());
    const { tools } = await mcp.client.listTools();
    const prompts = cases.map(({ id, prompt }) => ({ id, prompt }));
    await Bun.write(
      join(folder, "cases.json"),
      JSON.stringify({ instructions: mcp.client.getInstructions(), tools, prompts }, null, 1),
    );
    return "Wrote cases.json. Write calls.json: for each id, the list of arguments that `remember` is called with.";
  }
  const calls = await Bun.file(join(folder, "calls.json")).json();
  const counts = new Map();
  for (const { id, prompt, strength } of cases) {
    const row = `| ${strength} | ${await play(prompt, calls[id])}`;
    counts.set(row, (counts.get(row) ?? 0) + 1);
  }
  const rows = [...counts].sort().map(([row, count]) => `${row} | ${count} |`);
  return ["| Labelled rule | Result | Prompts |", "| --- | --- | --- |", ...rows].join("\n");
}
