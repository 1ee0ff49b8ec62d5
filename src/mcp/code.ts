/** The tools that read source by its symbols. Hosts run them without asking, so they stay inside one project. */
import { existsSync } from "node:fs";
import { dirname, isAbsolute, resolve } from "node:path";
import { MemError } from "../core/errors.ts";
import { statIfExists } from "../core/files.ts";
import { locate, pathIn, realPath } from "../core/place.ts";
import { openForReading } from "../store/database.ts";
import { type Caller, refuseExcluded, requireCallScope } from "./scope.ts";
import { count, required, text, tool } from "./tool.ts";

const findFolder = (path: string): string => (statIfExists(path)?.isDirectory() ? path : dirname(path));

/** A host inside a repository may name only its checkouts. Other hosts may name any repository or known project. */
function findNamedRoot(caller: Caller, typed: string | undefined): string {
  using db = openForReading();
  const { here } = caller;
  const { project, place } = requireCallScope({ ...caller, db }, typed);
  if (place.kind === "gone") throw new MemError(`the folder of ${place.name} is not on this machine`);
  if (here?.kind === "repository" && place.gitDir !== here.gitDir)
    throw new MemError(`${typed} is outside the project, ${here.root}`);
  if (place.kind !== "repository" && !project && place.root !== here?.root)
    throw new MemError(`${typed} is neither a git repository nor a project that mem knows`);
  return place.root;
}

/** The project's root, and `path` made absolute. A path is tried from the host's folder, then from the root. */
function resolvePath(caller: Caller, project: string | undefined, path = "."): [root: string, path: string] {
  const { here, settings } = caller;
  const typed = project ?? (!here && isAbsolute(path) ? locate(findFolder(path)).root : undefined);
  const root = here && !typed ? here.root : findNamedRoot(caller, typed);
  const fromCwd = here && !typed && path !== "." ? resolve(here.cwd, path) : undefined;
  const full = fromCwd && existsSync(fromCwd) ? fromCwd : resolve(root, path);
  // The file may be in an excluded repository or folder beneath the root.
  const cwd = findFolder(realPath(full));
  const inner = locate(cwd);
  if (pathIn(root, cwd) !== undefined)
    refuseExcluded({ ...(inner.kind === "repository" ? inner : locate(root)), cwd }, settings);
  return [root, full];
}

export const CODE_TOOLS = [
  tool({
    name: "smart_search",
    description: "Find functions, classes and other symbols in the project's source.",
    parameters: { query: required(text()), path: text(), max_results: count(1), file_pattern: text(), project: text() },
    async run({ query, path: given, max_results: maxResults, file_pattern: filePattern, project }, caller) {
      const [root, path] = resolvePath(caller, project, given);
      return (await import("../code/search.ts")).searchSymbols(root, { query, path, maxResults, filePattern });
    },
  }),
  tool({
    name: "smart_outline",
    description: "A file's signatures and line ranges. Far cheaper than reading it.",
    parameters: { file_path: required(text()), lines: text("E.g. 120-400"), project: text() },
    run: async ({ file_path, lines, project }, caller) =>
      (await import("../code/outline.ts")).outline(...resolvePath(caller, project, file_path), { lines }),
  }),
  tool({
    name: "smart_unfold",
    description: "The source of one symbol, such as Cart.add.",
    parameters: { file_path: required(text()), symbol_name: required(text()), project: text() },
    run: async ({ file_path, symbol_name, project }, caller) =>
      (await import("../code/unfold.ts")).unfold(...resolvePath(caller, project, file_path), symbol_name),
  }),
];
