import type { Check } from "../../core/check.ts";
import { plural } from "../../core/text.ts";
import { chosenModel } from "../../embed/model.ts";
import { DOWNLOAD_STATE, type FailedDownload } from "../../embed/pass.ts";
import { loadSqliteVec } from "../../embed/sqlite-vec.ts";
import { countUnembedded, readSpace } from "../../embed/vectors.ts";
import { readState } from "../../store/state.ts";
import type { CheckContext } from "../check.ts";

const check = (status: Check["status"], detail: string): Check[] => [{ name: "embedding", status, detail }];

export default async function examine({ db, config: { settings } }: CheckContext): Promise<Check[]> {
  if (!db) return [];
  if (settings.embedding === "none") return check("ok", "off, so search uses keywords only");
  const model = await chosenModel(settings);
  const waiting = countUnembedded(db);
  if (!model) {
    const failed = readState<FailedDownload>(db, DOWNLOAD_STATE);
    const next = failed
      ? `${failed.reason}. \`mem drain\` tries again, or set embeddingFolder`
      : "The next drain that has memories to embed gets it";
    return check(failed || readSpace(db) ? "warn" : "ok", `no model yet, so search uses keywords only. ${next}`);
  }
  const space = readSpace(db);
  if (space && space.model !== model.name)
    return check(
      "warn",
      `the vectors are from ${space.model}, so search uses keywords only until \`mem drain\` has run`,
    );
  const refusal = settings.sqliteVec ? await loadSqliteVec(db) : "sqliteVec is off";
  const scan = refusal ? `without sqlite-vec, with the same results (${refusal})` : "with sqlite-vec";
  return check(
    "ok",
    `${model.name}, searched ${scan}${waiting > 0 ? `; ${plural(waiting, "memory", "memories")} to embed` : ""}`,
  );
}
