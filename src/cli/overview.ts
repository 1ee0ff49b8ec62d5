/** A bare `mem`: how this project stands, and what to try next. */

import { existsSync } from "node:fs";
import { quote } from "../core/frame.ts";
import { clip, plural } from "../core/text.ts";
import { duration } from "../core/time.ts";
import { hasClaudePlugin } from "../install/claude-plugin.ts";
import { currentInstalls } from "../install/installs.ts";
import { listFaults } from "../log/faults.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { findProject } from "../projects/projects.ts";
import { workingPlace } from "../projects/typed.ts";
import { recentSummaries } from "../recall/briefing/queries.ts";
import { databasePath, openForReading } from "../store/database.ts";
import { extentOf } from "../store/keywords.ts";
import { journalTail } from "../store/turns.ts";
import { currentSettings } from "./context.ts";
import { choices } from "./help.ts";
import { paint, print } from "./terminal.ts";

const INSTALL_STEP = ["mem install", "hook into your agents"];

const FIRST_STEPS = [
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
  const place = workingPlace();
  using db = existsSync(databasePath()) ? openForReading() : undefined;
  const project = db && findProject(db, place);
  const count = db && project ? extentOf(db, project.id).memories : 0;
  const waiting = db && project ? journalTail(db, project.id, -1).reduce((sum, turn) => sum + turn.pending, 0) : 0;
  const [last] =
    db && project ? recentSummaries(db, { projectId: project.id, host: "", types: [], concepts: [] }, 1) : [];
  const exclusion = whyExcluded(place, currentSettings());
  const installed = currentInstalls().length > 0 || hasClaudePlugin();
  const lines = [
    `${paint("bold", quote(project?.name ?? place.name))}: ${count > 0 ? plural(count, "memory", "memories") : "nothing remembered yet"}`,
    last && `Last session, ${duration(Date.now() - last.time)} ago in ${last.host}: ${clip(quote(last.title), 100)}`,
    waiting > 0 && `${plural(waiting, "event")} will become memories when the turn ends, or with \`mem drain\`.`,
    !installed && paint("yellow", "No agent is connected, so new sessions are not remembered."),
    installed && count + waiting === 0 && "Start a session here with your agent, and it is remembered.",
    exclusion && paint("yellow", `mem is off here: ${exclusion}.`),
    ...listFaults().map(({ message }) => paint("red", `Problem: ${message}`)),
  ];
  const steps = [
    ...(installed ? [] : [INSTALL_STEP]),
    ...(count > 0 ? NEXT_STEPS : FIRST_STEPS),
    ["mem --help", "all commands"],
  ];
  print(`${lines.filter(Boolean).join("\n")}\n\n${choices(steps)}`);
}
