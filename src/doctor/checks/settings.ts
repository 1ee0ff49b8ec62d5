import type { Check } from "../../core/check.ts";
import { plural } from "../../core/text.ts";
import { settingsPath } from "../../settings/load.ts";
import type { Patient } from "../check.ts";

export default function examine({ config: { problems, sources, unsure } }: Patient): Check[] {
  const name = "settings";
  if (problems.length === 0)
    return [
      { name, status: "ok", detail: `${plural(Object.keys(sources).length, "setting")} changed from the defaults.` },
    ];
  const effect = unsure
    ? "Until then events wait in the spool, and nothing is injected."
    : "Until then the default holds.";
  return [
    {
      name,
      status: "fail",
      detail: `${problems.join("\n")}\nCorrect it in ${settingsPath()} or the environment. ${effect}`,
    },
  ];
}
