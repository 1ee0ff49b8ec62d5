import { MemError, UsageError } from "../../core/errors.ts";
import { quote } from "../../core/frame.ts";
import { formatCount } from "../../core/text.ts";
import { formatDay } from "../../core/time.ts";
import { formatAddress, listProjects, type Project } from "../../projects/projects.ts";
import { listOrigins, measureProjects, mergeProjects, splitProject } from "../../projects/regroup.ts";
import { ensureInScope, requireProject, requireScope, type Scope } from "../../projects/typed.ts";
import { type Db, updateRow } from "../../store/database.ts";
import { command } from "../context.ts";
import { inform, table } from "../terminal.ts";

function list(db: Db, json?: boolean): unknown {
  const sizes = measureProjects(db);
  const projects = listProjects(db).map(({ id, name, remote, root }) => {
    const { memories = 0, lastAt = null } = sizes.get(id) ?? {};
    return { id, name, remote, root, memories, lastAt };
  });
  if (json) return projects;
  if (projects.length === 0) return inform("Nothing has been recorded yet.");
  const rows = projects.map(({ name, memories, lastAt, ...project }) =>
    [name, formatCount(memories), lastAt ? formatDay(lastAt) : "", formatAddress(project)].map(quote),
  );
  return table([["Project", "Memories", "Last", "Address"], ...rows]);
}

function merge(db: Db, from: Project, target: Scope): string {
  const into = ensureInScope(db, target);
  if (from.id === into.id) throw new MemError(`both are the same project. \`mem projects\` lists an address for each`);
  return `Merged ${from.name} into ${into.name}. To undo it: ${mergeProjects(db, from, into)}`;
}

function split(db: Db, origin: string, project: Project): string {
  const origins = listOrigins(db, project.id);
  const parts = origins.length > 0 ? `. Its parts are: ${origins.join(", ")}` : "";
  if (!origins.includes(origin)) throw new MemError(`nothing in ${project.name} came under "${origin}"${parts}`);
  return `${origin} is a project of its own again: ${formatAddress(splitProject(db, project.id, origin))}`;
}

command("projects [action] [name] [other]", "List projects, or rename, merge or split them")
  .option("--project <name>", "Split from, or merge into, this project instead of the working folder's")
  .flag("--json", "List as JSON")
  .example("mem projects rename shop storefront")
  .example("mem projects merge github.com/acme/old-shop   # into the working folder's project")
  .example("mem projects split old-shop                   # undoes a merge or an import's filing")
  .withStore("read", ({ db, flags, ...scope }, action: string = "list", name?: string, other?: string) => {
    if (action === "list") return list(db, flags.json);
    if (action === "split" && name) return split(db, name, ensureInScope(db, scope));
    if (action === "merge" && name)
      return merge(db, requireProject(db, name), other ? requireScope(db, { project: other }) : scope);
    if (action !== "rename" || !name || !other?.trim())
      throw new UsageError("use `mem projects` alone, or with `rename OLD NEW`, `merge FROM [INTO]` or `split NAME`");
    updateRow(db, "projects", requireProject(db, name).id, { name: quote(other) });
    return `Renamed ${name} to ${other}.`;
  });
