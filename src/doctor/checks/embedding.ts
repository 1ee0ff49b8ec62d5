import { plural } from "../../core/text.ts";
import { chosenModel } from "../../embed/model.ts";
import { DOWNLOAD_STATE, type FailedDownload } from "../../embed/pass.ts";
import { loadSqliteVec } from "../../embed/sqlite-vec.ts";
import { countUnembedded, readSpace } from "../../embed/vectors.ts";
import type { Settings } from "../../settings/all.ts";
import type { Db } from "../../store/database.ts";
import { readState } from "../../store/state.ts";
import { type Finding, ok, warn } from "../check.ts";

const KEYWORDS_ONLY = "so search uses keywords only";

export async function checkEmbedding(db: Db, settings: Settings): Promise<Finding> {
  if (settings.embedding === "none") return ok(`off, ${KEYWORDS_ONLY}`);
  const [model, space, waiting] = [await chosenModel(settings), readSpace(db), countUnembedded(db)];
  if (!model) {
    const failed = readState<FailedDownload>(db, DOWNLOAD_STATE);
    const detail = `no model yet, ${KEYWORDS_ONLY}.`;
    if (failed) return warn(`${detail} ${failed.reason}. \`mem drain\` tries again, or set embeddingFolder`);
    return (space ? warn : ok)(`${detail} The next drain that has memories to embed gets it`);
  }
  if (space && space.model !== model.name)
    return warn(`the vectors are from ${space.model}, ${KEYWORDS_ONLY} until \`mem drain\` has run`);
  const refusal = settings.sqliteVec ? await loadSqliteVec(db) : "sqliteVec is off";
  const scan = refusal ? `without sqlite-vec, with the same results (${refusal})` : "with sqlite-vec";
  return ok(
    `${model.name}, searched ${scan}${waiting > 0 ? `; ${plural(waiting, "memory", "memories")} to embed` : ""}`,
  );
}
