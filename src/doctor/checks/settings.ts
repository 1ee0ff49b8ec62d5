import type { Check } from "../../core/check.ts";
import { plural } from "../../core/text.ts";
import { settingsPath } from "../../settings/load.ts";
import type { Patient } from "../check.ts";

export default function examine({ config: { problems, sources, unsure } }: Patient): Check[] {
  const changed = `${plural(Object.keys(sources).length, "setting")} changed from the defaults.`;
  if (problems.length === 0) return [{ name: "settings", status: "ok", detail: changed }];
  const effect = unsure ? "events wait in the spool, and nothing is injected" : "the default holds";
  const detail = `${problems.join("\n")}\nCorrect it in ${settingsPath()} or the environment. Until then ${effect}.`;
  return [{ name: "settings", status: "fail", detail }];
}
