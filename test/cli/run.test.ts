import { expect, test } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../build/compile.ts";
import { testWith } from "../support/needs.ts";
import { MEM, sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const COMMANDS = readdirSync(join(ROOT, "src/cli/commands")).map((file) => file.replace(".ts", ""));

test("every command is listed, and has help with an example", async () => {
  const box = sandbox();
  const list = await box.ok(["--help"]);
  for (const name of COMMANDS) {
    expect(list).toMatch(new RegExp(`^ +${name}\\b`, "m"));
    expect(await box.ok([name, "--help"])).toMatch(new RegExp(`Examples:.*mem ${name}`, "s"));
  }
  expect(existsSync(box.data)).toBe(false);
});

test.each([
  [["serach"], "serach"],
  [["search", "x", "--colour"], "--colour"],
  [["search", "x", "--all-project"], "--all-project"],
  [["serach", "--help"], "serach"],
  [["--json", "stats"], "before --json"],
  [["search", "--all-projects=0"], "true, false"],
  [["pin"], "mem pin --help"],
  [["forget", "--match", "acme", "--match", "globex"], "--match can be given only once"],
])("%j is wrong usage", async (args, named) => {
  expect(await sandbox().mem(args)).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining(named) });
});

test.each([
  ["log", "--since"],
  ["recap", "--since"],
  ["recap", "--until"],
  ["stats", "--since"],
  ["sessions", "--since"],
])("mem %s takes the last %s", async (name, option) => {
  const box = sandbox();
  expect(await box.mem([name, option, "soon", option, "2020-01-31"])).toMatchObject({ code: 0 });
  const bad = await box.mem([name, option, "2020-01-31", option, "soon"]);
  expect(bad).toMatchObject({ code: 2, stderr: expect.stringContaining('"soon"') });
});

test("a switch that is set to false is off", async () => {
  const box = sandbox();
  await box.ok(["remember", "The mascot is a quokka"]);
  const elsewhere = { cwd: box.home };
  expect(await box.ok(["search", "quokka", "--all-projects=true"], elsewhere)).toContain("quokka");
  expect(await box.ok(["search", "quokka", "--all-projects=false"], elsewhere)).toBe("");
});

test("words reach a command as they were typed", async () => {
  const box = sandbox();
  await box.ok(["remember", "--pin", "007", "1e3", "--", "--force"]);
  expect((await box.json(["search", "--all-projects", "007"])).results).toMatchObject([{ title: "007 1e3 --force" }]);
});

test("a bare mem says what to do first, and later how the project stands", async () => {
  const box = sandbox();
  expect(await box.ok([])).toMatch(/shop: nothing remembered yet.*mem install/s);
  const s = session(box);
  await s.prompt("Rename the cart module");
  await s.edit("src/cart.ts", "a", "b");
  expect(await box.ok([])).toContain("2 events will become memories");
  await box.ok(["drain"]);
  expect(await box.ok([])).toMatch(/shop: \d+ memories.*Rename the cart module.*No agent is connected.*mem search/s);
  await box.ok(["install", "claude-code", "--yes"]);
  expect(await box.ok([])).not.toContain("mem install");
});

/** The lines that a terminal of 50 columns is sent. */
async function onTerminal(box, args, env = {}) {
  let output = "";
  const { promise: closed, resolve: exit } = Promise.withResolvers();
  const terminal = { cols: 50, rows: 40, data: (_, bytes) => (output += Buffer.from(bytes).toString()), exit };
  await Bun.spawn([MEM, ...args], { cwd: box.cwd, env: { ...box.env, TERM: "xterm", ...env }, terminal }).exited;
  await closed;
  return output.split("\r\n");
}

test.each([[[]], [["--help"]], [["config"]], [["stats", "--help"]], [["serach"]]])(
  "on a terminal, %j fits the width and loses nothing",
  async (args) => {
    const box = sandbox();
    const lines = await onTerminal(box, args);
    expect(lines.filter((line) => Bun.stringWidth(line) > 50)).toEqual([]);
    const { stdout, stderr } = await box.mem(args);
    const letters = (text) => [...Bun.stripANSI(text).replace(/\s/g, "")].sort().join("");
    expect(letters(lines.join(""))).toBe(letters(stdout + stderr));
  },
);

test("on a terminal, JSON is not wrapped", async () => {
  const box = sandbox();
  const text = "Staging deploys need the VPN, and a ticket from the platform team on Fridays";
  await box.ok(["remember", text]);
  const lines = await onTerminal(box, ["briefing", "--json"]);
  expect(JSON.parse(lines.join("\n")).items[0].text).toContain(text);
});

test("colour is for terminals, and obeys NO_COLOR", async () => {
  const box = sandbox();
  expect((await onTerminal(box, ["--help"])).join()).toContain("\x1b[");
  expect((await onTerminal(box, ["--help"], { NO_COLOR: "1" })).join()).not.toContain("\x1b[");
  expect(await box.ok(["--help"])).not.toContain("\x1b[");
});

test("the demo shows a briefing and a search, and touches none of the user's data", async () => {
  const box = sandbox();
  const [, briefing, search] = (await box.ok(["demo"])).split(/^[23]\. /m);
  expect(briefing).toMatch(/Always use pnpm.*BUILD_TAG=rc-7f3a91/s);
  expect(briefing).not.toMatch(/Globex|not-a-real-token/);
  expect(search).toContain("hosting plan has no Redis");
  expect(existsSync(box.data)).toBe(false);
});

testWith(Bun.which("strace"), "strace")("the demo opens no connection, and can be kept to look at", async () => {
  const box = sandbox();
  const [trace, kept] = [join(box.home, "trace"), join(box.home, "my demo")];
  const strace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket,execve", "-o", trace];
  const output = await Bun.spawn([...strace, MEM, "demo", "--keep", kept], { env: box.env }).stdout.text();
  expect(await Bun.file(trace).text()).toContain('"drain", "--background"');
  expect(await Bun.file(trace).text()).not.toContain("AF_INET");
  const line = /To look around: (.*)mem view/.exec(output)[1];
  expect(await Bun.spawn(["sh", "-c", `${line}"$0" briefing`, MEM], { env: box.env }).stdout.text()).toContain("pnpm");
  expect((await box.mem(["demo", "--keep", kept])).stderr).toContain("new or empty folder");
});

test("in a subfolder that is switched off, commands agree with the hooks", async () => {
  const box = sandbox();
  await box.ok(["remember", "Staging needs the VPN"]);
  box.write("shop/client/.mem-off", "");
  const cwd = join(box.cwd, "client");
  expect((await session(box, { cwd }).start()).context).toBe("");
  expect(await box.mem(["briefing"], { cwd })).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining(".mem-off"),
  });
  expect(await box.ok([], { cwd })).toContain(".mem-off");
  expect((await box.mem(["doctor"], { cwd })).stdout).toContain(".mem-off");
  expect((await box.mem(["remember", "The client is Globex"], { cwd })).code).toBe(1);
  expect(await box.ok(["briefing"])).toContain("VPN");
});

test("retiring a memory takes it out of a rules file, although no hook runs", async () => {
  const box = sandbox();
  await box.ok(["remember", "Staging needs the VPN"]);
  await box.ok(["install", "goose", "--rules"]);
  await box.settle();
  const rules = () => Bun.file(join(box.cwd, ".goosehints")).text();
  expect(await rules()).toContain("VPN");
  await box.ok(["retire", "1"]);
  while ((await rules()).includes("VPN")) await Bun.sleep(20);
});
