import { expect } from "bun:test";
import { chmodSync, readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { anthropicMock } from "../support/anthropic-mock.ts";
import { CLAUDE } from "../support/clients.ts";
import { testWith } from "../support/needs.ts";
import { sandbox } from "../support/sandbox.ts";

const test = testWith(CLAUDE && Bun.which("strace"), "the Claude Code client and strace");

function claude(box, model, prompt) {
  const args = ["-p", "--output-format", "json", "--permission-mode", "default", "--allowedTools", "Bash"];
  return Bun.spawn([CLAUDE, ...args], {
    cwd: box.cwd,
    env: { ...box.env, ...model.env },
    stdin: Buffer.from(prompt),
    stdout: "ignore",
  });
}

function running(executable) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/exe`) === executable;
    } catch {
      return false;
    }
  });
}

for (const killed of [false, true]) {
  test(`a value printed in one real session opens the next${killed ? ", though the first was killed before Stop" : ""}`, async () => {
    const box = sandbox();
    await box.ok(["install", "claude-code", "--yes"]);
    const tag = crypto.randomUUID().slice(0, 13);
    const script = box.write("shop/build.sh", `#!/bin/sh\necho BUILD_TAG=${tag}\n`);
    chmodSync(script, 0o755);

    using one = anthropicMock((_, index) => {
      if (index === 0) return [{ tool: "Bash", input: { command: "./build.sh" } }];
      if (killed) first.kill("SIGKILL");
      return [{ text: "The build ran." }];
    });
    const first = claude(box, one, "Run the build script");
    await first.exited;
    expect(first.signalCode).toBe(killed ? "SIGKILL" : null);
    rmSync(script);

    using two = anthropicMock(() => [{ text: "Hello." }]);
    expect(await claude(box, two, "Hello").exited).toBe(0);
    expect(two.requests).toHaveLength(1);
    expect(JSON.stringify(two.requests[0].messages)).toContain(`BUILD_TAG=${tag}`);

    const installed = join(box.home, ".local/bin/mem");
    while (running(installed).length > 0) await Bun.sleep(20);
    const { ok, checks } = await box.json(["doctor"]);
    expect([ok, checks.find(({ name }) => name === "errors").status]).toEqual([true, "ok"]);
  });
}

test("a hook and the drain that it wakes open no port", async () => {
  const box = sandbox();
  await box.ok(["install", "claude-code", "--yes"]);
  const trace = join(box.home, "trace");
  const hook = [join(box.home, ".local/bin/mem"), "hook", "claude-code", "Stop"];
  const stdin = Buffer.from(JSON.stringify({ session_id: "s", cwd: box.cwd, last_assistant_message: "Done." }));
  // strace returns only when every process that it followed has ended.
  Bun.spawnSync(["strace", "-f", "-e", "trace=execve,bind,listen", "-o", trace, ...hook], { env: box.env, stdin });
  expect(readFileSync(trace, "utf8")).toContain('"drain"');
  expect(readFileSync(trace, "utf8")).not.toMatch(/listen\(|bind\(.*AF_INET/);
});
