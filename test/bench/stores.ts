import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../../build/compile.ts";
import { hashParts } from "../../src/core/text.ts";
import { localName } from "../../src/embed/model.ts";
import { MIGRATIONS } from "../../src/store/migrations/all.ts";
import { haveModel, MODEL_ENV } from "../support/model.ts";
import { shared } from "../support/needs.ts";
import { sandbox } from "../support/sandbox.ts";
import { makeRepositories, syntheticStore } from "./synthetic.ts";

export const STORE_MEMORIES = { usual: 100_000, large: 1_000_000 };

/** The large store takes many minutes to build, so it is measured only with `MEM_BENCH_LARGE=1`. */
export const WITH_LARGE = Boolean(process.env.MEM_BENCH_LARGE);

/** The folders of real sessions, by project. */
export function realSessionFolders() {
  const folders = readdirSync(shared("data/sessions")).flatMap((host) =>
    readdirSync(shared("data/sessions", host)).map((project) => ({
      project,
      path: shared("data/sessions", host, project),
    })),
  );
  return Map.groupBy(folders, ({ project }) => project);
}

/** Imports and drains each project's sessions into a repository of its name, and returns those by name. */
export async function importRealSessions(box) {
  const roots = {};
  for (const [project, folders] of realSessionFolders()) {
    roots[project] = box.repo(project);
    await box.ok(["import", ...folders.map(({ path }) => path), "--project", project], { cwd: roots[project] });
  }
  await box.ok(["drain"]);
  return roots;
}

/** A sandbox that uses the real embedding model. */
export async function modelSandbox() {
  if (!(await haveModel())) throw new Error("this benchmark needs the embedding model, which could not be downloaded");
  return sandbox(MODEL_ENV);
}

/** The database of a synthetic store, kept in `.cache/stores` and built again when the schema, the model or the recipe changes. */
export async function storeFile(memories) {
  const recipe = readFileSync(join(import.meta.dir, "synthetic.ts"), "utf8");
  const path = join(ROOT, ".cache/stores", `${memories}-${hashParts(...MIGRATIONS, localName({}), recipe)}.db`);
  if (existsSync(path)) return path;
  const box = await modelSandbox();
  await syntheticStore(box, memories);
  mkdirSync(dirname(path), { recursive: true });
  copyFileSync(join(box.data, "mem.db"), `${path}.${process.pid}`);
  renameSync(`${path}.${process.pid}`, path);
  return path;
}

/** A sandbox with its own copy of a synthetic store, embedded by the real model. Half of it is in `box.cwd`. */
export async function storeSandbox(memories) {
  const box = await modelSandbox();
  makeRepositories(box);
  mkdirSync(box.data, { mode: 0o700 });
  copyFileSync(await storeFile(memories), join(box.data, "mem.db"));
  box.sql("UPDATE projects SET root = ? || '/' || name", box.home);
  return box;
}
