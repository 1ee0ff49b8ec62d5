import { describe, expect, test } from "bun:test";
import { cpSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { normaliseRemote } from "../../src/core/remote.ts";
import { parseShell } from "../../src/core/shell.ts";
import { sandbox } from "../support/sandbox.ts";
import { briefingOf, session } from "../support/session.ts";

const folder = (box, path) => dirname(box.write(`${path}/file`, ""));

async function shares(box, first, makeSecond) {
  await session(box, { cwd: first }).run("./build", "BUILD_TAG=a81f3");
  return (await briefingOf(box, { cwd: makeSecond() })).includes("a81f3");
}

describe("project identity", () => {
  test.each([
    "git@github.com:Acme/Shop.git",
    "https://user:p@ss@github.com/acme/shop/",
    "ssh://git@github.com:22/acme/shop.git",
    "github.com:acme/shop",
    "git@github-work:acme/shop.git",
    "git@github.com-work:acme/shop.git",
    "ssh://git@ssh.github.com:443/acme/shop.git",
  ])("%s is one remote", (url) => expect(normaliseRemote(url)).toBe("github.com/acme/shop"));

  test.each([
    ["repositories of one name", "repo", "clients/a/api", "clients/b/api"],
    ["my-app and my/app", "repo", "my-app", "my/app"],
    ["plain folders", "folder", "a/notes", "b/notes"],
  ])("%s are separate", async (_, kind, a, b) => {
    const box = sandbox();
    const make = (path) => (kind === "repo" ? box.repo(path) : folder(box, path));
    expect(await shares(box, make(a), () => make(b))).toBe(false);
  });

  test("a repository in the home folder does not join the folders beneath it", async () => {
    const box = sandbox();
    box.repo("");
    expect(await shares(box, folder(box, "a"), () => folder(box, "b"))).toBe(false);
  });

  const same = {
    "a subfolder": (box) => folder(box, "shop/src/deep"),
    "a linked worktree": (box) => {
      box.git(box.cwd, "worktree", "add", "-q", "../tree");
      return join(box.home, "tree");
    },
    "a submodule": (box) => {
      const library = box.repo("library");
      box.git(library, "commit", "--allow-empty", "-m", "start");
      box.git(box.cwd, "submodule", "add", library, "vendor");
      return join(box.cwd, "vendor");
    },
    "the folder renamed": (box) => {
      renameSync(box.cwd, join(box.home, "store"));
      return join(box.home, "store");
    },
    "the repository with a remote gained": (box) => {
      box.git(box.cwd, "remote", "add", "origin", "git@example.com:acme/shop.git");
      return box.cwd;
    },
  };
  test.each(Object.keys(same))("%s is the same project", async (name) => {
    const box = sandbox();
    box.git(box.cwd, "commit", "--allow-empty", "-m", "start");
    expect(await shares(box, box.cwd, () => same[name](box))).toBe(true);
  });

  test("a second clone, and a plain folder that becomes a repository, are the same project", async () => {
    const box = sandbox();
    expect(
      await shares(box, box.repo("a", "git@example.com:x/y.git"), () => box.repo("b", "https://example.com/x/y")),
    ).toBe(true);
    expect(await shares(box, folder(box, "plain"), () => box.repo("plain"))).toBe(true);
  });

  test("paths are stored relative to the checkout, in a worktree too", async () => {
    const box = sandbox();
    box.git(box.cwd, "commit", "--allow-empty", "-m", "start");
    await session(box, { cwd: same["a linked worktree"](box) }).edit("src/cart.ts", "a", "b");
    const call = JSON.parse(box.sql("SELECT call FROM events")[0].call);
    expect(call.files).toEqual(["src/cart.ts"]);
    expect(call.input).toStartWith("*** src/cart.ts\n");
  });

  test("a session that starts above two repositories gives each its own work", async () => {
    const box = sandbox();
    const [a, b] = [box.repo("code/a"), box.repo("code/b")];
    const s = session(box, { cwd: join(box.home, "code") });
    await s.prompt("Always run the linter before a commit.");
    await s.edit("a/src/x.ts", "1", "2");
    await s.run("cd b && ./build", "BUILD_TAG=b-77c1");
    await s.stop("Changed x.");
    await box.ok(["drain"]);
    const [inA, inB] = [await briefingOf(box, { cwd: a }), await briefingOf(box, { cwd: b })];
    expect(inA).toMatch(/Always run the linter.*\bsrc\/x\.ts/s);
    expect(inA).not.toContain("b-77c1");
    expect(inB).toContain("b-77c1");
  });

  test("a session in a plain folder keeps its project when the agent enters a subfolder", async () => {
    const box = sandbox();
    const s = session(box, { cwd: folder(box, "notes") });
    await s.start();
    await s.hook("UserPromptSubmit", { cwd: folder(box, "notes/2026"), prompt: "hello" });
    expect(box.sql("SELECT name FROM projects")).toEqual([{ name: "notes" }]);
  });
});

describe("mem projects", () => {
  test("--project takes any letter case, and refuses to guess", async () => {
    const box = sandbox();
    for (const cwd of [box.cwd, box.repo("a/api"), box.repo("b/api")])
      await box.ok(["remember", `note of ${cwd}`], { cwd });
    expect(await box.ok(["briefing", "--project", "SHOP"], { cwd: box.home })).toContain("/shop");
    expect(await box.mem(["briefing", "--project", "api"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("b/api"),
    });
    expect(await box.mem(["briefing", "--project", "shop-plugin"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("api, shop"),
    });
  });

  test("renames, merges two repositories, and splits again", async () => {
    const box = sandbox();
    await box.ok(["remember", "from before"], { cwd: box.repo("old/api", "git@example.com:old/api.git") });
    const cwd = box.repo("api", "git@example.com:new/api.git");
    await box.ok(["remember", "from after"], { cwd });
    expect(await briefingOf(box, { cwd })).not.toContain("from before");

    const undo = /mem (projects split .*)/.exec(await box.ok(["projects", "merge", "example.com/old/api"], { cwd }))[1];
    expect(await briefingOf(box, { cwd })).toMatch(/from after.*from before/s);
    await box.ok(["projects", "rename", "api", "gateway"], { cwd });
    expect(await box.json(["projects"])).toMatchObject([{ name: "gateway", memories: 2 }]);

    await box.ok(undo.split(" "), { cwd });
    expect(await briefingOf(box, { cwd })).not.toContain("from before");
    expect(await box.ok(["briefing", "--project", "example.com/old/api"])).toContain("from before");
  });

  test("the printed undo runs in a shell, and gives back the right project with its sessions", async () => {
    const box = sandbox();
    const [cwd, namesake] = [box.repo("a/my api"), box.repo("b/my api")];
    const agent = session(box, { cwd });
    await agent.prompt("Add paging to the orders endpoint");
    await agent.hook("Stop", { last_assistant_message: "Paging is in." });
    await box.ok(["drain"]);
    for (const folder of [box.cwd, namesake, box.repo("other")]) await box.ok(["remember", folder], { cwd: folder });
    const undo = /mem (projects split .*)/.exec(await box.ok(["projects", "merge", cwd]))[1];
    await box.ok(["projects", "merge", namesake, "other"]);

    await box.ok(parseShell(undo)[0].words);
    expect(await box.json(["sessions", "--project", cwd])).toMatchObject({ sessions: [{ project: "my api" }] });
    expect((await box.json(["projects"])).map(({ root }) => root)).toContain(cwd);
  });
});

test("a new repository in an old one's folder starts afresh, and a restored copy does not", async () => {
  const box = sandbox({ GIT_COMMITTER_DATE: "2026-01-01T00:00:00Z" });
  box.git(box.cwd, "commit", "--allow-empty", "-m", "first");
  await box.ok(["remember", "Deploys need the VPN"]);
  renameSync(box.cwd, `${box.cwd}-old`);
  cpSync(`${box.cwd}-old`, box.cwd, { recursive: true });
  expect(await briefingOf(box)).toContain("VPN");
  await box.settle();
  renameSync(box.cwd, `${box.cwd}-copy`);
  expect(await briefingOf(box, { cwd: box.repo("shop") })).toBe("");
});
