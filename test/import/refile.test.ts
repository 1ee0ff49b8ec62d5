import { expect, test } from "bun:test";
import { claudeMem, device, work } from "../export/support.ts";
import { briefingOf, session } from "../support/session.ts";
import { transcript } from "../support/transcript.ts";

const projectsOf = async (box) => (await box.json(["projects"])).map(({ name }) => name);

test("--project moves the sessions of an earlier import, and no others", async () => {
  const box = device();
  const { path } = await work(box, "/gone/old-shop", "wombat");
  const other = await work(box, "/gone/old-shop", "quokka");
  expect(await box.ok(["import", path, "--project", "shop"])).toContain("Moved 1 session from old-shop");
  expect(await briefingOf(box)).toContain("wombat linter");
  expect(await box.ok(["search", "quokka"])).not.toContain("quokka linter");
  expect(await box.ok(["import", path, "--project", "shop"])).not.toContain("Moved");
  await box.ok(["import", other.path, "--project", "shop"]);
  expect(await projectsOf(box)).toEqual(["shop"]);
  await box.ok(["projects", "split", "old-shop"]);
  expect(await briefingOf(box)).not.toContain("linter");
});

test("the name of a folder that is gone then waits for its repository", async () => {
  const box = device();
  const { path } = await work(box, "/gone/api");
  await box.ok(["import", path, "--project", "api"]);
  expect(await box.ok(["briefing"], { cwd: box.repo("api") })).toContain("quokka linter");
});

test("what hooks recorded, and what is excluded, stays where it is", async () => {
  const box = device();
  const live = session(box);
  await live.prompt("Raise the limit", null);
  const log = transcript(box.cwd).prompt("Raise the limit");
  const [{ ref }] = box.sql("SELECT ref FROM sessions");
  const hooked = box.write("live.jsonl", log.text().replaceAll(log.sessionId, ref));
  expect(await box.ok(["import", hooked, "--project", "api"])).toMatch(/Left 1 session in shop.*projects merge/);
  const { path } = await work(box, box.repo("private"));
  const env = { MEM_EXCLUDED_PROJECTS: "private" };
  expect(await box.ok(["import", path, "--project", "api"], { env })).toContain("that project is excluded");
});

test("for ready-made memories it says how to move them", async () => {
  const box = device();
  using source = claudeMem(`${box.home}/claude-mem.db`);
  source.session("notes")("Notes sync by id");
  await box.ok(["import", source.path]);
  const exported = box.write("m.jsonl", await box.ok(["export", "--all-projects"]));
  for (const path of [source.path, exported])
    expect(await box.ok(["import", path, "--project", "shop"])).toMatch(/before, in notes.*mem projects merge @\d+ /);
});

test("--project takes a folder as other commands do, and refuses an empty name", async () => {
  const box = device();
  const path = box.write("old.jsonl", transcript("/gone/api").prompt("Raise the limit").text());
  expect(await box.mem(["import", path, "--project", ""])).toMatchObject({ code: 1, stdout: "" });
  await box.ok(["import", path, "--project", "."]);
  expect(await projectsOf(box)).toEqual(["shop"]);
});

test("sessions that came from a namesake split off without the rest", async () => {
  const box = device();
  const log = (text) => box.write(`${text}.jsonl`, transcript("/gone/x").prompt(`Look at the ${text}`).text());
  const [moved, direct] = [log("wombat"), log("quokka")];
  const cwd = box.repo("api");
  await box.ok(["import", moved, "--project", "old"]);
  await box.ok(["projects", "rename", "old", "api"]);
  await box.ok(["drain"]);
  const { id } = (await box.json(["projects"])).find(({ root }) => root === null);
  await box.ok(["import", moved, direct, "--project", "api"], { cwd });
  await box.ok(["projects", "split", `@${id}`], { cwd });
  expect(await box.ok(["search", "quokka"], { cwd })).toContain("Look at the quokka");
  expect(await box.ok(["search", "wombat"], { cwd })).not.toContain("Look at the wombat");
});

test("a merge goes into the project that --project names", async () => {
  const box = device();
  await work(box, "/gone/old-api");
  await work(box, box.repo("api"), "wombat");
  expect(await box.ok(["projects", "merge", "old-api", "--project", "api"])).toContain("Merged old-api into api");
});
