/** The comparison itself, which `../peer.ts` runs inside its namespaces. It prints Markdown. */
import { Database } from "bun:sqlite";
import { readdirSync, readlinkSync, realpathSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { clip, formatCount, oneLine } from "../../../src/core/text.ts";
import { connect } from "../../support/mcp.ts";
import { MEM } from "../../support/sandbox.ts";
import { transcript } from "../../support/transcript.ts";
import { markdownTable, memoryOf, quantile, race, verdict } from "../measure.ts";
import { hookCases } from "../payloads.ts";
import { modelSandbox, STORE_MEMORIES, storeSandbox } from "../stores.ts";
import { claudeMem, VERSION } from "./claude-mem.ts";

const OBSERVATIONS = 10_000;
const HOOK_RUNS = 20;
const COLD_RUNS = 4;
const SEARCH_RUNS = 100;
const FASTER = { "PostToolUse, 2 KB": 35, SessionStart: 20, "Common words": 1.5, "Rare words": 1.5, Questions: 1.5 };
const QUERIES = {
  "Common words": ["test", "file", "error", "branch", "source"],
  "Rare words": ["wrapcheck", "goreleaser", "sideband", "keyring", "truecolor"],
  Questions: ["why does the push fail on large repositories", "what did we decide about retries"],
};

const head = (first, columns) => [
  first,
  `claude-mem: ${columns[0]}`,
  ...columns.slice(1),
  `mem: ${columns[0]}`,
  ...columns.slice(1),
  "Faster",
  "Target",
];

function row(name, theirs, ours, fields) {
  const faster = theirs && theirs.median / ours.median;
  const cells = [theirs, ours].flatMap((result) => fields.map((field) => result?.[field].toFixed(1) ?? ""));
  const target = FASTER[name] ? verdict(`${FASTER[name]}x`, faster >= FASTER[name]) : "";
  return [name, ...cells, faster ? `${faster.toFixed(1)}x` : "no such hook", target];
}

/** Prose from the usual store, as the rows that claude-mem imports. */
function corpusOf(box) {
  const memories = box.sql(
    `SELECT session_id, time, text, files FROM memories WHERE (kind = 'observation' OR type IN ('reply', 'prompt'))
     AND length(text) > 80 GROUP BY text ORDER BY gid LIMIT ?`,
    OBSERVATIONS,
  );
  if (memories.length < OBSERVATIONS) throw new Error(`the usual store gives only ${memories.length} observations`);
  const common = ({ session_id }) => ({ memory_session_id: `memory-${session_id}`, project: "shop" });
  const at = (name, time) => ({ [`${name}_at`]: new Date(time).toISOString(), [`${name}_at_epoch`]: time });
  const sessions = [...Map.groupBy(memories, (memory) => memory.session_id).values()].map(([first]) => ({
    ...common(first),
    ...at("started", first.time),
    ...at("completed", first.time),
    content_session_id: `session-${first.session_id}`,
    platform_source: "claude",
    user_prompt: "",
    status: "completed",
  }));
  const observations = memories.map((memory, index) => ({
    ...common(memory),
    ...at("created", memory.time + index),
    type: "discovery",
    title: clip(oneLine(memory.text), 80),
    narrative: memory.text,
    facts: "[]",
    concepts: '["how-it-works"]',
    files_read: "[]",
    files_modified: memory.files,
  }));
  return [sessions, observations];
}

async function searches(peer) {
  const box = await modelSandbox();
  await box.ok(["import", peer.database, "--project", "shop"]);
  await box.settle();
  const [{ vectors }] = box.sql("SELECT count(*) AS vectors FROM vectors");
  if (vectors < OBSERVATIONS) throw new Error(`mem embedded only ${vectors} observations`);
  await using ours = await connect(box);
  const theirs = new Client({ name: "bench", version: "1" });
  await theirs.connect(
    new StdioClientTransport({ ...peer.mcp, cwd: peer.box.cwd, env: peer.box.env, stderr: "ignore" }),
  );
  const rows = [];
  for (const [name, queries] of Object.entries(QUERIES)) {
    const samples = [theirs, ours.client].map((client) => ({ client, times: [], found: 0 }));
    for (let run = -SEARCH_RUNS / 2; run < SEARCH_RUNS; run++) {
      for (const sample of samples) {
        const start = performance.now();
        const reply = await sample.client.callTool({
          name: "search",
          arguments: { query: queries.at(run % queries.length), project: "shop" },
        });
        if (reply.isError) throw new Error(reply.content[0].text);
        if (run < 0) continue;
        sample.times.push(performance.now() - start);
        if (/#\d/.test(reply.content[0].text)) sample.found += 100 / SEARCH_RUNS;
      }
    }
    const results = samples.map(({ times, found }) => ({
      median: quantile(times, 0.5),
      p95: quantile(times, 0.95),
      found,
    }));
    rows.push(row(name, ...results, ["median", "p95", "found"]));
  }
  await theirs.close();
  const method = `Warm MCP \`search\` over stdio, on the same ${formatCount(OBSERVATIONS)} observations: claude-mem by keywords, mem with vectors too.`;
  return `${method}\n\n${markdownTable(head("Query", ["median ms", "p95 ms", "% with a hit"]), rows)}`;
}

async function hooks(peer, box) {
  const { cwd, env, write } = peer.box;
  // Its read hook passes over short files, and its Stop hook takes the reply from a transcript.
  for (const side of [peer.box, box]) side.write("shop/internal/gitproto/push.go", "package gitproto\n".repeat(200));
  const transcript_path = write(
    "session.jsonl",
    transcript(cwd).prompt("Review").reply("Nothing needs to change.").text(),
  );
  const [ours, theirs] = [hookCases(box, box.cwd), hookCases(peer.box, cwd)];
  const cases = {};
  for (const [name, job] of Object.entries(ours)) {
    const command = peer.commandsOf(job.cmd.at(-1)).at(-1);
    const stdin = (run) => JSON.stringify({ ...JSON.parse(theirs[name].stdin(run)), transcript_path });
    if (command) cases[`theirs ${name}`] = { cmd: ["bash", "-c", command], cwd, env, stdin, after: peer.idle };
    cases[name] = { ...job, cmd: ["bash", "-c", '"$0" "$@"', ...job.cmd] };
  }
  const opening = { ...JSON.parse(theirs.UserPromptSubmit.stdin(0)), session_id: "bench" };
  Bun.spawnSync(cases["theirs UserPromptSubmit"].cmd, { cwd, env, stdin: Buffer.from(JSON.stringify(opening)) });
  const results = Object.fromEntries((await race(cases, HOOK_RUNS, 1)).map((result) => [result.name, result]));
  using db = new Database(peer.database, { readonly: true });
  if (db.query("SELECT count(*) AS n FROM observations").get().n < OBSERVATIONS + HOOK_RUNS)
    throw new Error("claude-mem's hooks recorded nothing, so their times mean nothing");
  const held = await heldMemory(peer, box);

  await peer.stop();
  const cold = { ...cases["theirs SessionStart"], after: () => peer.ready().then(peer.stop) };
  const [, theirsCold, oursCold] = await race({ cold, ours: cases.SessionStart }, COLD_RUNS, 0);
  const fields = ["median", "p95", "cpu"];
  const rows = Object.keys(ours).map((name) => row(name, results[`theirs ${name}`], results[name], fields));
  rows.push(row("SessionStart, no worker running", theirsCold, oursCold, fields));
  return [
    `Each product's hook command through bash, interleaved, ${HOOK_RUNS} runs. mem has the usual store and claude-mem ${formatCount(OBSERVATIONS)} observations. ` +
      "Of claude-mem's two SessionStart commands only the one that gives context is timed, and its worker's CPU is not counted. " +
      `Its tool and Stop hooks are asynchronous, so they cost CPU but do not hold up the host. The floor was ${results.floor.median.toFixed(1)} ms.`,
    markdownTable(head("Hook", ["median ms", "p95 ms", "CPU ms"]), rows),
    held,
  ].join("\n\n");
}

async function heldMemory(peer, box) {
  await box.settle();
  const runsMem = (pid) => Promise.try(() => readlinkSync(`/proc/${pid}/exe`) === realpathSync(MEM)).catch(() => false);
  let ours = 0;
  for (const pid of readdirSync("/proc")) if (await runsMem(pid)) ours += memoryOf(pid, "VmRSS");
  const cells = [Math.round(memoryOf(peer.workerPid(), "VmRSS")), Math.round(ours), verdict("none", ours === 0)];
  return markdownTable(["", "claude-mem, without Chroma", "mem", "Target"], [["MB held between hooks", ...cells]]);
}

const model = new Worker(new URL("./model.ts", import.meta.url));
const peer = claudeMem(await new Promise((resolve) => model.addEventListener("message", ({ data }) => resolve(data))));
const usual = await storeSandbox(STORE_MEMORIES.usual);
await peer.start();
await peer.load(...corpusOf(usual));
const searched = await searches(peer);
// A new worker, so that the memory it holds is not that of loading the corpus.
await peer.stop();
await peer.start();
console.log(
  `Against claude-mem ${VERSION}, with Chroma off and a model that answers at once.\n\n${await hooks(peer, usual)}\n\n${searched}`,
);
await model.terminate();
