import { readdirSync } from "node:fs";
import { shared } from "../support/needs.ts";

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

export { syntheticStore } from "./synthetic.ts";
