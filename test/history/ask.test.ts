import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { observed } from "../support/chat-mock.ts";
import { importSessions } from "../support/history.ts";
import { sandbox } from "../support/sandbox.ts";

async function withNotes(box) {
  await box.ok(["remember", "We dropped the retry loop because it doubled the orders"]);
  await box.ok(["remember", "Login tokens expire after an hour"]);
  await box.settle();
}

test("ask cites only memories that it showed, and says when there is no answer", async () => {
  using setup = observed(() => "It doubled the orders [#1, #999].");
  const { box, mock, set } = setup;
  await withNotes(box);
  expect(await box.ok(["ask", "why did we drop the retry loop"])).toMatch(
    /^It doubled the orders \[#1\]\.\n\n#1 .*We dropped/,
  );
  for (const reply of ["NO_ANSWER", "Probably for speed [#999]."]) {
    mock.script = () => reply;
    expect(await box.ok(["ask", "who wrote the retry loop"])).toContain("Memory has no answer");
  }
  expect(await box.json(["ask", "zanzibar"])).toEqual({ answer: null, sources: [] });
  set({ excludedProjects: ["shop"] });
  expect((await box.mem(["ask", "retry loop"])).stderr).toContain("excluded");
  set({ provider: "builtin" });
  expect(await box.mem(["ask", "retry loop"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("set provider"),
  });
  expect(mock.requests).toHaveLength(3);
});

test("a topic narrows search, export and ask", async () => {
  using setup = observed(() => "An hour [#2].");
  const { box, mock } = setup;
  await withNotes(box);
  await box.ok(["topics", "save", "Auth", "login", "--since", "7d"]);
  expect(await box.ok(["topics"])).toMatch(/Auth +login --since 7d/);
  for (const args of [["search"], ["export", "--format", "markdown"]])
    expect(await box.ok([...args, "--topic", "auth"])).toMatch(/^(?!.*retry).*Login tokens/s);
  expect(await box.ok(["ask", "sum it all up, retry included", "--topic", "auth"])).toContain("An hour [#2]");
  expect(mock.requests[0].user).not.toContain("doubled");
  expect((await box.mem(["topics", "save", "old", "--since", "soon"])).code).toBe(2);
  await box.ok(["topics", "remove", "auth"]);
  expect(await box.mem(["search", "--topic", "auth"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("mem topics save"),
  });
});

const release = (version, day) => [
  (log) => {
    log
      .prompt(`Release ${version}`)
      .run("ls", "a")
      .run(`node scratch${day}.js`, "1")
      .run("npm test", "9 passed")
      .run(`npm version ${version}`, version);
    if (day === 1)
      log.run("npm publish", "Exit code 1\nnpm error code E402 You must sign up for private packages", undefined, true);
    log.run("npm publish --access public", `+ shop@${version}`).run("git push --follow-tags", "").reply("Released.");
  },
  { time: Date.parse(`2026-03-0${day}T10:00:00Z`) },
];

test("skill drafts the steps that worked with their traps, and writes only when asked", async () => {
  const box = sandbox();
  await importSessions(box, release("1.0.1", 1));
  expect(await box.mem(["skill"])).toMatchObject({ code: 0, stdout: "" });
  await importSessions(box, release("1.0.2", 2));
  const draft = await box.ok(["skill"]);
  expect(draft.match(/(?<=^ {7})\S.*/gm)).toEqual([
    "npm test",
    "npm version 1.0.2",
    "npm publish --access public",
    "git push --follow-tags",
  ]);
  expect(draft).toMatch(/^---\nname: npm-publish\n.*## Traps.*E402/s);
  expect(box.git(box.cwd, "status", "--short")).toBe("");
  await box.ok(["skill", "publish", "--write", "skills/SKILL.md"]);
  expect(readFileSync(`${box.cwd}/skills/SKILL.md`, "utf8")).toBe(draft);
  expect((await box.mem(["skill", "--write", "skills/SKILL.md"])).stderr).toContain("exists already");
  expect((await box.mem(["skill", "deploy"])).stderr).toContain("There are: npm-publish");
});

test("a model's wording of a skill is taken only when it keeps the commands", async () => {
  using setup = observed(({ user }) =>
    user.slice(user.indexOf("---")).replace("# npm publish", "# Release the package"),
  );
  const { box, mock } = setup;
  await importSessions(box, release("1.0.1", 1), release("1.0.2", 2));
  expect(await box.ok(["skill"])).toContain("# Release the package");
  mock.script = () => "---\nname: x\n---\nRun `npm publish --force`";
  expect(await box.mem(["skill"])).toMatchObject({
    stdout: expect.stringContaining("--access public"),
    stderr: expect.stringContaining("plain draft"),
  });
});
