/** One repository is one project, however its remote or folder is spelled. */
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "../support/sandbox.ts";
import { briefingOf } from "../support/session.ts";

const NOTE = "Deploys need the VPN";
const AZURE = "https://acme@dev.azure.com/acme/Web/_git/shop";

function configured() {
  const box = sandbox();
  box.write(
    ".gitconfig",
    '[include]\n  path = ~/.gitconfig.local\n[url "https://mirror.corp/"]\n  insteadOf = https://git.corp/\n',
  );
  box.write(
    ".gitconfig.local",
    '[url "git@github.com:"]\n  insteadOf = gh:\n[url "git@work:acme/"]\n  insteadOf = acme:\n',
  );
  box.write(".ssh/config", "Include config.d/*\n\nHost git.corp\n  HostName 10.0.0.5\n");
  box.write(".ssh/config.d/work", "Host work github.work\r\n  User git\r\n  Hostname github.com\r\n");
  return box;
}

async function remembered(box, path, remote) {
  const cwd = box.repo(path, remote);
  await box.ok(["remember", NOTE], { cwd });
  return cwd;
}

test.each([
  [AZURE, "git@ssh.dev.azure.com:v3/acme/Web/shop"],
  [AZURE, "https://acme.visualstudio.com/DefaultCollection/Web/_git/shop"],
  ["https://dev.azure.com/acme/My%20Web/_git/shop", "git@ssh.dev.azure.com:v3/acme/My Web/shop"],
  ["https://dev.azure.com/acme/_git/web", "acme@vs-ssh.visualstudio.com:v3/acme/web/web"],
  ["https://ann@code.corp/scm/web/shop.git", "ssh://git@code.corp:7999/web/shop.git"],
  ["https://github.com/acme/web", "gh:acme/web"],
  ["https://github.com/acme/web", "acme:web.git"],
  ["https://github.com/acme/web", "git@work:acme/web"],
  ["https://github.com/acme/web", "ssh://git@github.work/acme/web.git"],
  ["https://git.corp/acme/web", "git@git.corp:acme/web"],
])("%s and %s are one project", async (first, second) => {
  const box = configured();
  await remembered(box, "a", first);
  expect(await briefingOf(box, { cwd: box.repo("b", second) })).toContain(NOTE);
});

test.each([
  ["git@work:acme/web", "work/acme/*"],
  ["gh:acme/web", "gh/acme/web"],
  ["https://code.corp/scm/web/shop.git", "code.corp/scm/web/*"],
  ["git@ssh.dev.azure.com:v3/acme/Web/shop", "ssh.dev.azure.com/v3/acme/web/shop"],
])("%s stays excluded by its earlier spelling, %s", async (remote, pattern) => {
  const box = configured();
  const cwd = await remembered(box, "a", remote);
  box.write(".mem/settings.json", JSON.stringify({ excludedProjects: [pattern] }));
  expect(await briefingOf(box, { cwd })).toBe("");
});

test("a checkout keeps its memory when its remote changes, and a new clone of the old remote starts afresh", async () => {
  const box = sandbox();
  const cwd = await remembered(box, "app", "git@example.com:acme/template.git");
  box.git(cwd, "remote", "set-url", "origin", "git@example.com:acme/app.git");
  expect(await briefingOf(box, { cwd })).toContain(NOTE);
  expect(await briefingOf(box, { cwd: box.repo("again", "https://example.com/acme/app") })).toContain(NOTE);
  expect(await briefingOf(box, { cwd: box.repo("other", "https://example.com/acme/template") })).not.toContain(NOTE);
});

test("a checkout whose new remote has a project already joins it", async () => {
  const box = sandbox();
  await box.ok(["remember", "Tests need Redis"], { cwd: box.repo("new", "git@example.com:acme/new.git") });
  const cwd = await remembered(box, "old", "git@example.com:acme/old.git");
  box.git(cwd, "remote", "set-url", "origin", "git@example.com:acme/new.git");
  await briefingOf(box, { cwd });
  await box.ok(["drain"]);
  expect(await box.json(["projects"])).toMatchObject([{ remote: "example.com/acme/new", memories: 2 }]);
});

test("another repository cloned into the same folder stays apart", async () => {
  const box = sandbox();
  rmSync(await remembered(box, "api", "git@example.com:a/api.git"), { recursive: true });
  const cwd = box.repo("api", "git@example.com:b/api.git");
  await briefingOf(box, { cwd });
  await box.ok(["drain"]);
  expect(await briefingOf(box, { cwd })).not.toContain(NOTE);
});

test("projects that an earlier release split by spelling are joined, until the user splits them", async () => {
  const box = sandbox();
  await remembered(box, "a", "git@example.com:x/y");
  const cwd = box.repo("b", AZURE);
  await box.ok(["remember", "Tests need Redis"], { cwd });
  const old = "ssh.dev.azure.com/v3/acme/web/shop";
  box.sql("UPDATE projects SET remote = ? WHERE name = 'a'", old);
  box.sql("UPDATE project_keys SET key = ? WHERE key = 'remote:example.com/x/y'", `remote:${old}`);
  await box.ok(["drain"]);
  expect(await briefingOf(box, { cwd })).toContain(NOTE);
  await box.ok(["projects", "split", "a"], { cwd });
  await box.ok(["drain"]);
  expect(await briefingOf(box, { cwd })).not.toContain(NOTE);
});

function writeTranscript(box, cwd, gitBranch) {
  const [sessionId, timestamp] = [crypto.randomUUID(), new Date().toISOString()];
  const message = { role: "user", content: `Rename the cart table in ${cwd}` };
  return box.write(
    `${sessionId}.jsonl`,
    `${JSON.stringify({ type: "user", uuid: sessionId, sessionId, timestamp, cwd, gitBranch, message })}\n`,
  );
}

test.each([
  ["deleted", "elsewhere", (_, tree) => rmSync(tree, { recursive: true })],
  ["removed through git", "shop-cart", (box, tree) => box.git(box.cwd, "worktree", "remove", tree)],
  [
    "kept by an app, and removed",
    "app/workspaces/shop/apia",
    (box, tree) => box.git(box.cwd, "worktree", "remove", tree),
  ],
])("a session in a worktree that was %s joins its repository", async (_, name, remove) => {
  const box = sandbox();
  await box.ok(["remember", NOTE]);
  const tree = join(box.home, name);
  box.git(box.cwd, "commit", "--allow-empty", "-m", "start");
  box.git(box.cwd, "worktree", "add", "-q", "-b", "feature/cart", tree);
  remove(box, tree);
  await box.ok(["import", writeTranscript(box, tree, "feature/cart")]);
  expect(await box.json(["projects"])).toMatchObject([{ name: "shop" }]);
});

test("a folder that is only named like the repository is offered, not joined", async () => {
  const box = sandbox();
  await box.ok(["remember", NOTE]);
  await box.ok(["import", writeTranscript(box, join(box.home, "shop-plugin"), "main")]);
  expect(await box.json(["projects"])).toHaveLength(2);
  await box.ok(/`mem (projects merge .*?)`/.exec((await box.mem(["doctor"])).stdout)[1].split(" "));
  expect(await box.json(["projects"])).toHaveLength(1);
});

test("the spellings of a Windows folder are one project", async () => {
  const box = sandbox();
  await box.ok(["import", ...["/c:/work/Notes", "C:\\work\\notes"].map((cwd) => writeTranscript(box, cwd))]);
  expect(await box.json(["projects"])).toHaveLength(1);
});

test("a list of excluded projects is split at commas, and only an unknown entry is warned of", async () => {
  const box = sandbox();
  await remembered(box, "git-sync");
  await box.ok(["import", "--project", "pi-mono", writeTranscript(box, "/gone/checkout")]);
  const set = async (value) => (await box.mem(["config", "set", "excludedProjects", value])).stderr;
  expect(await set("git-sync, pi-mono")).not.toContain("matches no project");
  expect((await box.json(["config"])).excludedProjects).toEqual(expect.arrayContaining(["git-sync", "pi-mono"]));
  expect(await set("gitsync")).toContain('Did you mean "git-sync"?');
});
