/** Hooks on oversized input, under the system's caps. They are far above what a hook needs, and stop one that runs away. */
import { expect } from "bun:test";
import { testWith } from "../support/needs.ts";
import { MEM, sandbox } from "../support/sandbox.ts";
import { LONG, TIMEOUT_MS } from "../survival/harness.ts";
import { oversized, SHAPE_NAMES } from "./oversized.ts";

const CAPS = ["prlimit", "--cpu=5", `--data=${2 ** 32}`];
const BYTES = LONG ? 16_000_000 : 1_000_000;
const capped = testWith(Bun.which("prlimit"), "prlimit");

async function expectUnharmed(box, event, stdin) {
  const child = Bun.spawn([...CAPS, MEM, "hook", "claude-code", event], {
    cwd: box.cwd,
    env: box.env,
    stdin,
    stderr: "pipe",
  });
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(Buffer.byteLength(JSON.parse(stdout || "{}").hookSpecificOutput?.additionalContext ?? "")).toBeLessThan(
    10_000,
  );
  return stdout;
}

for (const name of SHAPE_NAMES) {
  capped(
    `a payload of ${name} leaves a small store`,
    async () => {
      const box = sandbox();
      const [event, payload] = oversized(name, BYTES, box.cwd);
      await expectUnharmed(box, event, Buffer.from(payload));
      await box.settle();
      expect(Bun.file(`${box.data}/mem.db`).size).toBeLessThan(900_000);
    },
    TIMEOUT_MS,
  );
}

capped("input that never ends", async () => {
  const endless = Bun.spawn(["yes"], { stderr: "ignore" });
  await expectUnharmed(sandbox(), "PostToolUse", endless.stdout).finally(() => endless.kill());
});

const SETTINGS = {
  "deep brackets": `{"mode":${"[".repeat(60_000)}`,
  "unknown keys": JSON.stringify(Object.fromEntries(Array.from({ length: 4000 }, (_, at) => [`name${at}`, 0]))),
  "a long key": JSON.stringify({ ["k".repeat(60_000)]: 0 }),
  "a long value": JSON.stringify({ contextBudget: "9".repeat(20_000_000) }),
};

for (const [name, text] of Object.entries(SETTINGS)) {
  capped(`settings with ${name} are reported`, async () => {
    const box = sandbox();
    box.write(".mem/settings.json", text);
    const payload = Buffer.from(JSON.stringify({ session_id: "s", cwd: box.cwd }));
    expect(await expectUnharmed(box, "SessionStart", payload)).toContain("mem has a problem");
  });
}
