import { expect, test } from "bun:test";
import { join } from "node:path";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const LABEL = "on branch export";
/** As in a hook, `show` runs no git. */
const showFirst = (box) => box.ok(["show", 1]);

/** A repository in which a session worked on the branch `export` and committed, while `main` moved on too. */
async function branched() {
  const box = sandbox();
  const git = (...args) => box.git(box.cwd, ...args);
  function commit(file, text) {
    box.write(`shop/${file}`, text);
    git("add", "-A");
    git("commit", "-qm", `Change ${file}`);
  }
  async function work(word, options) {
    const agent = session(box, options);
    await agent.prompt(`Add a ${word} command`);
    await agent.edit("Makefile", "", `${word}:\n\t./run ${word}`);
    await agent.stop(`\`make ${word}\` now works.`);
    await box.ok(["drain"]);
  }
  async function isLabelled(word = "csv", options = {}) {
    await box.ok(["drain"], options);
    const text = await box.ok(["search", word], options);
    expect(text).toContain(word);
    return text.includes("on branch");
  }
  const rules = (first, last) => `${first}\n${"\n# rules\n".repeat(5)}${last}\n`;
  commit("Makefile", rules("all:", ""));
  git("checkout", "-qb", "export");
  await work("csv");
  commit("Makefile", rules("all:", "csv:"));
  commit("Makefile", rules("all:", "csv:\n\t./run csv"));
  git("checkout", "-q", "main");
  commit("Makefile", rules("all: build", ""));
  return { box, git, commit, work, isLabelled };
}

test("a memory of an unmerged branch is labelled on main at once, and not on its own branch or one made from it", async () => {
  const { box, git, isLabelled } = await branched();
  expect(await showFirst(box)).toContain(LABEL);
  expect(await isLabelled()).toBe(true);
  git("pack-refs", "--all");
  expect(await isLabelled()).toBe(true);
  git("checkout", "-q", "export");
  expect(await isLabelled()).toBe(false);
  git("checkout", "-qb", "export-more");
  expect(await showFirst(box)).not.toContain(LABEL);
});

const merge = ["merge", "-q", "--no-edit", "export"];
const squash = [
  ["merge", "--squash", "export"],
  ["commit", "-qm", "Export"],
];
const remove = ["branch", "-D", "export"];

test.each([
  ["merged", [merge], false],
  ["merged and deleted", [merge, remove], false],
  ["squashed", squash, false],
  ["squashed and deleted", [...squash, remove], false],
  ["rebased on to main", [["cherry-pick", "main..export"]], false],
  ["partly picked", [["cherry-pick", "export~1"]], true],
  ["abandoned and deleted", [remove], true],
])("a branch that is %s", async (_, commands, labelled) => {
  const { box, git, isLabelled } = await branched();
  for (const command of commands) git(...command);
  expect(await isLabelled()).toBe(labelled);
  git("checkout", "-qb", "next");
  expect((await showFirst(box)).includes(LABEL)).toBe(labelled);
});

test("a merge shows in the next briefing without a drain", async () => {
  const { box, git } = await branched();
  git(...merge);
  expect(await showFirst(box)).not.toContain(LABEL);
});

test("work that follows a merge is labelled, and what was merged stays clear", async () => {
  const { git, commit, work, isLabelled } = await branched();
  for (const command of squash) git(...command);
  expect(await isLabelled()).toBe(false);
  git("checkout", "-q", "export");
  commit("pdf.sh", "print the invoices\n");
  await work("pdf");
  git("checkout", "-q", "main");
  expect([await isLabelled("csv"), await isLabelled("pdf")]).toEqual([false, true]);
});

test("uncommitted work in a worktree is labelled, and the trunk's memories never are", async () => {
  const { box, git, work, isLabelled } = await branched();
  const cwd = join(box.home, "shop-xml");
  git("worktree", "add", "-qb", "markup", cwd);
  await work("xml", { cwd });
  await work("yaml");
  expect([await isLabelled("xml"), await isLabelled("xml", { cwd }), await isLabelled("yaml", { cwd })]).toEqual([
    true,
    false,
    false,
  ]);
});
