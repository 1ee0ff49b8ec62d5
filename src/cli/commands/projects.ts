import { MemError, UsageError } from "../../core/errors.ts";
import { quote } from "../../core/frame.ts";
import { grouped } from "../../core/text.ts";
import { formatDay } from "../../core/time.ts";
import { ensureProject, formatAddress, listProjects, type Project } from "../../projects/projects.ts";
import { listOrigins, measureProjects, mergeProjects, renameProject, splitProject } from "../../projects/regroup.ts";
import { type ProjectFlags, requireProject, requireScope } from "../../projects/typed.ts";
import { type Db, openDatabase, write } from "../../store/database.ts";
import { command } from "../context.ts";
import { note, print, printJson, table } from "../terminal.ts";

function list(db: Db, json?: boolean): void {
  const use = measureProjects(db);
  const projects = listProjects(db).map(({ id, name, remote, root }) => {
    const { memories = 0, lastAt = null } = use.get(id) ?? {};
    return { id, name, remote, root, memories, lastAt };
  });
  const rows = projects.map((p) => [
    p.name,
    grouped(p.memories),
    p.lastAt ? formatDay(p.lastAt) : "",
    formatAddress(p),
  ]);
  if (json) printJson(projects);
  else if (rows.length === 0) note("Nothing has been recorded yet.");
  else print(table([["Project", "Memories", "Last", "Address"], ...rows.map((row) => row.map((cell) => quote(cell)))]));
}

/** The named project, or the working folder's, which may be new. */
function ensureTarget(db: Db, name: ProjectFlags["project"]): Project {
  const { project, place } = requireScope(db, { project: name });
  return project ?? write(db, () => ensureProject(db, place));
}

function merge(db: Db, from: Project, into: Project): void {
  if (from.id === into.id) throw new MemError(`both are the same project. \`mem projects\` lists an address for each`);
  const origin = mergeProjects(db, from, into);
  print(
    `Merged ${from.name} into ${into.name}. To undo it: mem projects split ${origin} --project ${formatAddress(into)}`,
  );
}

function split(db: Db, origin: string, project: Project): void {
  const origins = listOrigins(db, project.id);
  const parts = origins.length > 0 ? `. Its parts are: ${origins.join(", ")}` : "";
  if (!origins.includes(origin)) throw new MemError(`nothing in ${project.name} came under "${origin}"${parts}`);
  print(`${origin} is a project of its own again: ${formatAddress(splitProject(db, project.id, origin))}`);
}

function run(action = "list", name = "", other?: string, flags: ProjectFlags & { json?: boolean } = {}): void {
  using db = openDatabase();
  if (action === "list") list(db, flags.json);
  else if (action === "merge" && name) merge(db, requireProject(db, name), ensureTarget(db, other));
  else if (action === "split" && name) split(db, name, ensureTarget(db, flags.project));
  else if (action === "rename" && name && other?.trim()) {
    renameProject(db, requireProject(db, name).id, quote(other));
    print(`Renamed ${name} to ${other}.`);
  } else
    throw new UsageError("use `mem projects` alone, or with `rename OLD NEW`, `merge FROM [INTO]` or `split NAME`");
}

command("projects [action] [name] [other]", "List projects, or rename, merge or split them")
  .option("--project <name>", "For split: the project to take from, instead of the working folder's")
  .option("--json", "List as JSON")
  .example("  $ mem projects rename shop storefront")
  .example("  $ mem projects merge github.com/acme/old-shop   # into the working folder's project")
  .example("  $ mem projects split old-shop                   # undoes a merge or an import's filing")
  .action(run);
