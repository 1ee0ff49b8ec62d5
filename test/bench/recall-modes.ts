/** Searches of a sandbox's store in this process, by the function that `mem search` calls, for sets too large to spawn for. */
import { join } from "node:path";
import { localModel } from "../../src/embed/model.ts";
import { cosinesOf } from "../../src/embed/nearest.ts";
import { listProjects } from "../../src/projects/projects.ts";
import { distinct, judge } from "../../src/recall/search/hits.ts";
import { askOf } from "../../src/recall/search/question.ts";
import { take } from "../../src/recall/search/rank.ts";
import { DEFAULT_LIMIT, search } from "../../src/recall/search/search.ts";
import { loadConfig } from "../../src/settings/load.ts";
import { openDatabase } from "../../src/store/database.ts";
import { memoriesById } from "../../src/store/memories.ts";

export const MODES = ["Keywords", "Vectors", "Both"];

/** No setting turns keywords off, so this orders by the stored vectors' exact cosine, and shows hits as a search does. */
async function byVectors(db, settings, { text, projectId }) {
  const [vector] = await localModel(settings).embed([text], 0);
  const all = db
    .query("SELECT memory_id FROM vectors WHERE project_id = coalesce(?, project_id)")
    .values(projectId ?? null);
  const best = [...cosinesOf(db, vector, all.flat())].sort((a, b) => b[1] - a[1]).map(([id]) => id);
  const memories = memoriesById(db, best.slice(0, 3 * DEFAULT_LIMIT)).map((memory) => ({ memory, score: 0 }));
  const { marks } = askOf(db, text, { projectId });
  return { hits: take(distinct(judge(db, memories), marks), DEFAULT_LIMIT), offset: 0, more: true };
}

/** `ask(mode, text, project)` gives the first page of results. With no project it searches all of them. */
export function searcher(box) {
  const db = openDatabase(undefined, join(box.data, "mem.db"));
  const projects = new Map(listProjects(db).map(({ name, id }) => [name, id]));
  const before = { MEM_DATA_DIR: process.env.MEM_DATA_DIR ?? "", MEM_CACHE_DIR: process.env.MEM_CACHE_DIR ?? "" };
  Object.assign(process.env, { MEM_DATA_DIR: box.data, MEM_CACHE_DIR: box.env.MEM_CACHE_DIR });
  const { settings } = loadConfig();
  return {
    ask(mode, text, project = undefined) {
      const query = { text, projectId: projects.get(project) };
      if (mode === "Vectors") return byVectors(db, settings, query);
      return search(db, { ...settings, embedding: mode === "Both" ? "local" : "none" }, query);
    },
    [Symbol.dispose]() {
      db.close();
      Object.assign(process.env, before);
    },
  };
}
