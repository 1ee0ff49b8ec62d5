/** The release workflow, the install scripts against a local server, and hook commands in PowerShell. */
import { expect, test } from "bun:test";
import { appendFileSync, chmodSync, copyFileSync, existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../build/compile.ts";
import { writeReleaseFiles } from "../../build/release-files.ts";
import { quoteProgram } from "../../src/install/parts.ts";
import { findTool } from "../support/clients.ts";
import { loopback } from "../support/loopback.ts";
import { testWith } from "../support/needs.ts";
import { MEM, sandbox } from "../support/sandbox.ts";
import { scratch } from "../support/scratch.ts";

const [ACTIONLINT, PWSH] = ["actionlint", "pwsh"].map(findTool);
const QUIET_PWSH = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };
const powershell = (command) => [PWSH, "-NoProfile", "-NonInteractive", "-Command", command];

async function run(box, command) {
  const child = Bun.spawn(command, { cwd: box.home, env: { ...box.env, ...QUIET_PWSH }, stderr: "pipe" });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { output: stdout + stderr, code };
}

testWith(ACTIONLINT, "actionlint")("the workflow passes actionlint", async () => {
  expect(await run(sandbox(), [ACTIONLINT, join(ROOT, ".github/workflows/release.yml")])).toEqual({
    output: "",
    code: 0,
  });
});

const SCRIPTS = {
  sh: [
    test,
    `mem-${process.platform}-${process.arch}`,
    (url) => ["sh", "-c", `curl -fsS ${url}/install.sh | sh -s -- codex --yes`],
  ],
  PowerShell: [
    testWith(PWSH, "PowerShell"),
    "mem-windows-x64.exe",
    (url) => powershell(`& ([scriptblock]::Create((irm ${url}/install.ps1))) codex --yes`),
  ],
};

for (const [shell, [testScript, file, commandFor]] of Object.entries(SCRIPTS)) {
  testScript(`the script for ${shell} installs a release, and refuses one that fails its checksum`, async () => {
    const folder = scratch();
    using server = loopback((request) => new Response(Bun.file(join(folder, new URL(request.url).pathname))));
    copyFileSync(MEM, join(folder, file));
    writeReleaseFiles(folder, server.url);
    const box = sandbox();
    expect(await run(box, commandFor(server.url))).toMatchObject({ code: 0 });
    expect((await run(box, [join(box.home, ".local/bin/mem"), "doctor"])).output).toContain("codex");
    expect(readdirSync(box.home).filter((name) => name.includes("download"))).toEqual([]);

    appendFileSync(join(folder, file), "x");
    const other = sandbox();
    expect(await run(other, commandFor(server.url))).toEqual({ code: 1, output: expect.stringContaining("checksum") });
    expect(existsSync(join(other.home, ".local/bin"))).toBe(false);
  });
}

testWith(PWSH, "PowerShell")("the hook commands for Windows start a program whose path needs quotes", async () => {
  const box = sandbox();
  const executable = box.write("Zoë O'Neil (work)/mem.exe", '#!/bin/sh\necho "ran $*"\n');
  chmodSync(executable, 0o755);
  const commandFor = (host) => `${quoteProgram({ host, executable }, "win32")} hook ${host}`;
  const both = await run(box, powershell(`${commandFor("codex")}; ${commandFor("claude-code")}`));
  expect(both.output).toBe("ran hook codex\nran hook claude-code\n");
  expect((await run(box, ["bash", "-c", commandFor("claude-code")])).output).toBe("ran hook claude-code\n");
});
