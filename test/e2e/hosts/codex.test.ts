import { expect } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../../build/compile.ts";
import { CODEX } from "../../support/clients.ts";
import { installBox } from "../../support/installing.ts";
import { agent, testWithClients } from "./agents.ts";

const test = testWithClients("codex");

const checkOf = async (box) =>
  JSON.parse((await box.mem(["doctor", "--json"])).stdout).checks.find(({ name }) => name === "codex");

test("hooks wait for the user's trust, and doctor agrees with Codex about it", async () => {
  const box = installBox();
  const theirs = { hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] } };
  box.write(".codex/hooks.json", JSON.stringify(theirs));
  using codex = await agent("codex", box, { approve: false });
  await codex.turn("Hello");
  expect(box.sql("SELECT 1 FROM sessions")).toEqual([]);
  expect(await checkOf(box)).toMatchObject({ status: "fail", detail: expect.stringContaining("Hooks need review") });

  await codex.approve();
  expect(await box.ok(["install", "codex"])).not.toContain("trust");
  await codex.turn("Hello");
  expect(await checkOf(box)).toMatchObject({ status: "ok", detail: expect.stringContaining("last fired") });

  box.write(".codex/config.toml", box.read(".codex/config.toml").replaceAll("sha256:", "sha256:0"));
  expect((await checkOf(box)).status).toBe("fail");
});

test("a patch is stored as an edit", async () => {
  const box = installBox();
  box.write("shop/cart.ts", "a - b\n");
  using codex = await agent("codex", box);
  await codex.turn("Fix it", [
    { patch: "*** Begin Patch\n*** Update File: cart.ts\n@@\n-a - b\n+a + b\n*** End Patch\n" },
  ]);
  const [{ call }] = box.sql("SELECT call FROM whole_events WHERE kind = 'tool'");
  expect(JSON.parse(call)).toMatchObject({
    action: "edit",
    files: ["cart.ts"],
    input: expect.stringContaining("+a + b"),
  });
});

test("a command that outlives its call is stored whole, whether or not the agent waits for it", async () => {
  const box = installBox();
  using codex = await agent("codex", box);
  const start = (cmd) => `await tools.exec_command(${JSON.stringify({ cmd, yield_time_ms: 250 })})`;
  const until = (file) => `until [ -e ${file} ]; do sleep 0.05; done`;
  const wait = `text(await tools.write_stdin({ session_id, chars: "", yield_time_ms: 30000 }))`;
  await codex.turn("Build it", [
    { exec: `text(${start(`echo unwatched; ${until("a")}; echo built; touch b`)})` },
    { exec: `text(${start("echo listening; touch c; sleep 60")})` },
    {
      exec: `const { session_id } = ${start(`echo early; touch a; ${until("b")}; ${until("c")}; sleep 1; echo late; exit 4`)}; ${wait}`,
    },
  ]);
  await box.ok(["drain"]);
  const commands = () =>
    box.sql(`SELECT text, call ->> 'exitCode' AS code, call ->> 'failed' AS failed FROM whole_events
      WHERE call NOTNULL ORDER BY text`);
  const waited = { text: "early\nlate", code: 4, failed: 1 };
  const unwatched = { text: "unwatched\nbuilt", code: 0, failed: 0 };
  expect(commands()).toEqual([waited, unwatched]);
  // Codex kills the server as it exits, which is no failure of the command.
  await box.ok(["import", "codex"]);
  expect(commands()).toEqual([waited, { text: "listening", code: null, failed: null }, unwatched]);
});

test("the Claude Code plugin, added to Codex, records under Codex, and once beside `mem install`", async () => {
  const box = installBox();
  using codex = await agent("codex", box, { approve: false });
  const copy = join(box.home, "plugin");
  for (const path of [".claude-plugin", "hooks"]) cpSync(join(ROOT, path), join(copy, path), { recursive: true });
  await Bun.$`${CODEX} plugin marketplace add ${copy} && ${CODEX} plugin add mem@mem`.env(box.env).quiet();
  await box.ok(["remember", "Deploys need the VPN"]);
  async function briefings(prompt) {
    const [request] = await codex.turn(prompt, [], ["--dangerously-bypass-hook-trust"]);
    return request.split("[mem:end]").length - 1;
  }
  expect(await briefings("Both")).toBe(1);
  await box.ok(["uninstall", "codex"]);
  expect(await briefings("Alone")).toBe(1);
  expect(box.sql("SELECT host FROM sessions WHERE hooked_at")).toEqual([{ host: "codex" }, { host: "codex" }]);
  expect(box.sql("SELECT text FROM whole_events WHERE kind = 'prompt'")).toEqual([{ text: "Both" }, { text: "Alone" }]);
});
