/** `mem` with no arguments: this project's status, and what to try next. */
import { existsSync } from "node:fs";
import { quote, quoteStart } from "../core/frame.ts";
import { plural } from "../core/text.ts";
import { duration } from "../core/time.ts";
import { listSessions } from "../history/sessions.ts";
import { listTodos } from "../history/todos.ts";
import { currentInstalls, hasClaudePlugin } from "../install/installs.ts";
import { listFaults } from "../log/faults.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { findProject } from "../projects/projects.ts";
import { workingPlace } from "../projects/typed.ts";
import { listRules } from "../recall/rules.ts";
import { databasePath, openForReading } from "../store/database.ts";
import { measureIndex } from "../store/keywords.ts";
import { listUndistilledTurns } from "../store/turns.ts";
import { currentSettings } from "./context.ts";
import { formatChoices } from "./program.ts";
import { paint, print } from "./terminal.ts";

export function overview(): void {
  const [place, settings] = [workingPlace(), currentSettings()];
  using db = existsSync(databasePath()) ? openForReading() : undefined;
  const project = db && findProject(db, place);
  const count = db && project ? measureIndex(db, project.id).memories : 0;
  const undistilled = db && project ? listUndistilledTurns(db, project.id, -1) : [];
  const waiting = undistilled.reduce((sum, turn) => sum + turn.pending, 0);
  const [last] = db && project ? listSessions(db, { projectId: project.id }, 1) : [];
  const todos = db && project ? listTodos(db, project.id).length : 0;
  const proposed = db && project ? listRules(db, settings, project.id).proposed.length : 0;
  const faults = listFaults();
  const exclusion = whyExcluded(place, settings);
  const installed = currentInstalls().length > 0 || hasClaudePlugin();
  const lines = [
    `${paint("bold", quote(project?.name ?? place.name))}: ${count > 0 ? plural(count, "memory", "memories") : "nothing remembered yet"}`,
    last && `Last session, ${duration(Date.now() - last.last)} ago in ${last.host}: ${quoteStart(last.request, 100)}`,
    waiting > 0 && `${plural(waiting, "event")} will become memories when the turn ends, or with \`mem drain\`.`,
    !installed && paint("yellow", "No agent is connected, so new sessions are not remembered."),
    installed && count + waiting === 0 && "Start a session here with your agent, and it is remembered.",
    exclusion && paint("yellow", `mem is off here: ${exclusion}.`),
    ...faults.map(({ message }) => paint("red", `Problem: ${message}`)),
  ];
  const isOpen = last?.state === "unfinished" || last?.state === "open work";
  // What needs the user's attention comes first.
  const steps = [
    faults.length > 0 && ["mem doctor", "find out what is wrong"],
    !installed && ["mem install", "hook into your agents"],
    last && isOpen && [`mem handoff ${quote(last.shortId)}`, "continue the last session, in any agent"],
    proposed > 0 && ["mem rules", `review ${plural(proposed, "proposed rule")}`],
    todos > 0 && ["mem todos", `see ${plural(todos, "open to-do")}`],
    count === 0 && ["mem import claude-code", "bring in earlier sessions"],
    count === 0 && ["mem demo", "see it work, in a scratch folder"],
    count > 0 && ["mem briefing", "what the next session will be told"],
    count > 0 && ["mem search <words>", "find what was said and done"],
    count > 0 && ["mem sessions", "list earlier sessions"],
    count > 0 && ["mem view", "browse and correct it in the browser"],
    ["mem --help", "all commands"],
  ].filter((step) => Array.isArray(step));
  print(`${lines.filter(Boolean).join("\n")}\n\n${formatChoices(steps)}`);
}
