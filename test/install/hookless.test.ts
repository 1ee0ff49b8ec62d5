import { expect, test } from "bun:test";
import { appendFileSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { installBox } from "../support/installing.ts";

const FACT = "Deploys go through the staging branch";

test.each([
  ["windsurf", "shop/.windsurf/rules/mem.md", /^---\ntrigger: always_on\n---\n/],
  ["roo-code", "shop/.roo/rules/mem.md", /^<!-- mem:begin/],
  ["goose", "shop/.goosehints", /^Use tabs\.\r\n\n<!-- mem:begin/],
])("%s gets a rules file only when asked, and drains keep it current", async (host, file, start) => {
  const box = installBox();
  box.write("shop/.goosehints", "Use tabs.\r\n");
  const before = box.tree();
  await box.ok(["install", host]);
  await box.ok(["remember", `${FACT} <!-- mem:end -->`]);
  await box.ok(["drain"]);
  expect(JSON.stringify(box.tree())).not.toContain(FACT);

  expect(await box.ok(["install", host, "--rules"])).toContain("keep it out of version control");
  await box.ok(["drain"]);
  expect(box.read(file)).toMatch(start);
  expect(box.read(file)).toContain(FACT);
  expect(box.read(file).split("<!-- mem:end -->")).toHaveLength(2);

  await box.ok(["config", "set", "excludedProjects", "shop"]);
  await box.ok(["drain"]);
  expect(box.read(file)).not.toContain(FACT);
  await box.ok(["uninstall", host], { cwd: box.home });
  expect(box.tree()).toEqual(before);
});

test("an opening mark whose partner was deleted takes none of the user's text", async () => {
  const box = installBox();
  const original = "<!-- mem:begin (rewritten by each `mem drain`) -->\nUse tabs.\n";
  box.write("shop/.goosehints", original);
  await box.ok(["install", "goose", "--rules"]);
  await box.ok(["remember", FACT]);
  await box.ok(["drain"]);
  expect(box.read("shop/.goosehints")).toStartWith(original);
  expect(box.read("shop/.goosehints")).toContain(FACT);
  await box.ok(["uninstall", "goose"]);
  expect(box.read("shop/.goosehints")).toBe(original);
});

test("a repository cannot send the rules elsewhere through a link", async () => {
  const box = installBox();
  symlinkSync(box.write(".profile", "mine"), join(box.cwd, ".goosehints"));
  expect((await box.mem(["install", "goose", "--rules"])).stderr).toContain("is a link");
  expect(box.read(".profile")).toBe("mine");
});

test("Grok Bot's logs are read once it is installed, and its memory file gets the briefing", async () => {
  const box = installBox();
  const rows = (...list) =>
    list.map(([role, block]) => `${JSON.stringify({ role, message: { content: [block] } })}\n`).join("");
  const turn = (question, output) =>
    rows(
      ["user", { type: "text", text: question }],
      ["assistant", { type: "tool_use", name: "Shell", input: { command: "./tag.sh" } }],
      ["tool", { type: "tool_result", content: output }],
      ["assistant", { type: "text", text: "There it is." }],
    );
  const log = box.write("bot/agent-transcripts/a1/chat.jsonl", turn("Which build is this?", "BUILD_TAG=kestrel-4471"));
  mkdirSync(join(box.home, "bot/agents/a1"), { recursive: true });
  const env = { GROK_BOT_AGENT_DATA: join(box.home, "bot") };
  await box.ok(["drain"], { env });
  expect((await box.json(["stats"])).events).toBe(0);

  await box.ok(["install", "grok-bot"], { env });
  await box.ok(["drain"]);
  appendFileSync(log, turn("And the port?", "API_PORT=8443"));
  await box.ok(["drain"]);
  expect(box.sql("SELECT kind FROM events")).toHaveLength(6);
  expect(box.read("bot/agents/a1/memory/log/mem.md")).toMatch(/(?=.*kestrel-4471).*API_PORT=8443/s);
  await box.ok(["uninstall", "grok-bot"]);
  expect(JSON.stringify(box.tree())).not.toContain("mem.md");
});
