/** Every host's hooks, on payloads that have the fields which its reader asks for and any value in them. */
import { expect, test } from "bun:test";
import { join } from "node:path";
import { openGate } from "../../src/capture/admit.ts";
import { append } from "../../src/capture/journal.ts";
import { MemError } from "../../src/core/errors.ts";
import { HOST_NAMES, HOSTS, loadHost } from "../../src/hosts/hosts.ts";
import { GENERIC } from "../../src/hosts/wire/others.ts";
import { distil } from "../../src/observe/distil.ts";
import { loadConfig } from "../../src/settings/load.ts";
import { openDatabase, write } from "../../src/store/database.ts";
import { sandbox } from "../support/sandbox.ts";
import { expectSound, LONG, seeded } from "../survival/harness.ts";
import { anyValue, damagedBytes, pick, SECRETS } from "./values.ts";

const RUNS = LONG ? 5000 : 200;
const THROUGH_EXECUTABLE = 8;
const TOOLS =
  "Bash Edit MultiEdit Write Read Grep apply_patch TodoWrite TaskCreate AskUserQuestion Agent mcp__db__query";

/** Fills `fields` as it is read, so that the fuzzer needs no list of any host's names. */
function obliging(fields, random) {
  return new Proxy(fields, {
    get(_, key) {
      if (typeof key === "string" && key !== "toJSON" && !(key in fields) && !Array.isArray(fields)) {
        if (/^(?:mcp_)?tool(?:_?name)?$|^name$/i.test(key)) fields[key] = pick(TOOLS.split(" "), random);
        else if (/id$|^(?:agent|turn|host|cwd)$/i.test(key)) fields[key] = pick([undefined, "a", "b", 7], random);
        else if (/^transcript_?path$|^transcript$/i.test(key))
          fields[key] = pick([undefined, null, "/", "/gone/a.jsonl"], random);
        else fields[key] = anyValue(random);
      }
      return typeof fields[key] === "object" && fields[key] ? obliging(fields[key], random) : fields[key];
    },
  });
}

function origin(cwd, session) {
  const sessions = "session session_id sessionId conversation_id conversationId trajectory_id".split(" ");
  const folders = { cwd, working_dir: cwd, workspace_roots: [cwd], workspacePaths: [cwd] };
  return { ...Object.fromEntries(sessions.map((key) => [key, session])), ...folders };
}

/** Antigravity's payloads hold nothing but the path of its transcript. */
function antigravitySteps(random) {
  const step = (type, step_index) => ({
    type,
    step_index,
    source: "MODEL",
    content: anyValue(random),
    tool_calls: [{ name: "run_command", args: { CommandLine: anyValue(random) } }],
  });
  return ["USER_INPUT", "PLANNER_RESPONSE", "RUN_COMMAND"].map((type, at) => JSON.stringify(step(type, at))).join("\n");
}

/** A payload may be refused, but only with a message of our own. */
function read(host, event, payload) {
  try {
    return host.read(event, payload);
  } catch (error) {
    if (!(error instanceof MemError)) throw new Error(`${event} ${JSON.stringify(payload)}`, { cause: error });
  }
}

for (const name of ["generic", ...HOST_NAMES.filter((host) => HOSTS[host].wire !== GENERIC)]) {
  test(`${name}: any payload is read or refused, and no secret is stored`, async () => {
    const [box, random, host] = [sandbox(), seeded(name), await loadHost(name)];
    const events = Object.keys((HOSTS[name]?.wire ?? GENERIC).events);
    const payloads = Array.from({ length: RUNS }, (_, run) => {
      const [event, fields] = [pick(events, random), origin(box.cwd, `session-${run % 7}`)];
      if (name === "antigravity") fields.transcriptPath = box.write(`steps-${run}.jsonl`, antigravitySteps(random));
      read(host, event, obliging(fields, random));
      return [event, JSON.stringify(fields)];
    });

    await box.ok(["projects"]);
    {
      using db = openDatabase(1000, join(box.data, "mem.db"));
      const gate = openGate(loadConfig().settings);
      for (const [event, text] of payloads) {
        const entries = (read(host, event, JSON.parse(text))?.drafts ?? []).map((draft) => gate(draft, {}));
        write(db, () => entries.map((entry) => typeof entry === "string" || append(db, entry, { via: "hook" })));
      }
      await distil({ db, progress() {} });
    }
    expect(box.sql("SELECT id FROM events").length).toBeGreaterThan(5);

    for (const [run, [event, text]] of payloads.slice(0, THROUGH_EXECUTABLE).entries()) {
      // A secret that is damaged may no longer look like one.
      const stdin =
        run % 2
          ? text
          : damagedBytes(
              SECRETS.reduce((rest, secret) => rest.replaceAll(secret, "x"), text),
              random,
            );
      const { code, stdout, stderr } = await box.mem(["hook", name, event], { stdin });
      expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
      expect(JSON.parse(stdout || "{}")).toBeObject();
    }
    await box.settle();
    expectSound(box);
    for (const secret of SECRETS) {
      expect(box.sql("SELECT call, text FROM whole_events WHERE instr(concat(call, text), ?)", secret)).toEqual([]);
      expect(await box.filesHolding(secret)).toEqual([]);
    }
  }, 600_000);
}
