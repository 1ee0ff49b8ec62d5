/** A bare `mem`: how this project stands, and what to try next. */
import { existsSync } from "node:fs";
import { exclusionOf } from "../core/exclusion.ts";
import { listFaults } from "../core/faults.ts";
import { quote } from "../core/frame.ts";
import { locate } from "../core/place.ts";
import { clip, plural } from "../core/text.ts";
import { duration } from "../core/time.ts";
import { recentSummaries } from "../store/briefing.ts";
import { databasePath, openForReading } from "../store/database.ts";
import { findProject } from "../store/projects.ts";
import { memoryCount } from "../store/regroup.ts";
import { currentSettings } from "./context.ts";
import { paint, print, table } from "./terminal.ts";

const FIRST_STEPS = [
  ["mem install", "hook into your agents"],
  ["mem import claude-code", "bring in earlier sessions"],
  ["mem demo", "see it work, in a scratch folder"],
];

const NEXT_STEPS = [
  ["mem briefing", "what the next session will be told"],
  ["mem search <words>", "find what was said and done"],
  ["mem remember <text>", "save a note"],
  ["mem view", "browse and correct it in the browser"],
  ["mem doctor", "check that everything works"],
];

export function overview(): void {
  const place = locate(process.cwd());
  using db = existsSync(databasePath()) ? openForReading() : undefined;
  const project = db && findProject(db, place);
  const count = db && project ? memoryCount(db, project.id) : 0;
  const [last] =
    db && project ? recentSummaries(db, { projectId: project.id, host: "", types: [], concepts: [] }, 1) : [];
  const exclusion = exclusionOf(place, currentSettings());
  const lines = [
    `${paint("bold", quote(project?.name ?? place.name))}: ${count > 0 ? plural(count, "memory", "memories") : "nothing remembered yet"}`,
    last && `Last session, ${duration(Date.now() - last.time)} ago in ${last.host}: ${clip(quote(last.title), 100)}`,
    exclusion && paint("yellow", `mem is off here: ${exclusion}.`),
    ...listFaults().map(({ message }) => paint("red", `Problem: ${message}`)),
  ];
  const steps = [...(count > 0 ? NEXT_STEPS : FIRST_STEPS), ["mem --help", "all commands"]];
  print(
    `${lines.filter(Boolean).join("\n")}\n\n${table(steps.map(([command = "", about = ""]) => [`  ${paint("cyan", command)}`, about]))}`,
  );
}
