/** The one tool that writes: the agent's notes, and the rules that it hears from the user. */
import { wakeDrain } from "../capture/wake.ts";
import { quote } from "../core/frame.ts";
import { closeAsAgent, describeSaved, NOTE_ROLES, type Note, remember } from "../curate/remember.ts";
import { fromRoot } from "../recall/search/filter.ts";
import { openDatabase } from "../store/database.ts";
import { requireAllowed } from "./memory.ts";
import { choice, id, list, required, text } from "./parameters.ts";
import { resolveCallScope } from "./scope.ts";
import { PATHS } from "./search.ts";
import { tool } from "./tool.ts";

export const rememberTool = tool({
  name: "remember",
  description:
    "Save one sentence that stands alone, for later sessions. A rule is how the user wants you to work in later tasks too, not an order for this one.",
  writes: true,
  parameters: {
    text: required(text()),
    role: choice(Object.fromEntries(NOTE_ROLES.map((role) => [role, role]))),
    quote: text("The user's exact words. Needed to save or end a rule"),
    replaces: id("Id that this corrects"),
    retire: id("Id that no longer holds; text says why"),
    done: id("Id of a finished todo"),
    title: text(),
    type: text(),
    files: list({ type: "string" }, PATHS),
    project: text(),
  },
  async run({ replaces, retire, done, project, files, ...given }, caller) {
    using db = openDatabase();
    const scope = resolveCallScope(db, caller, project);
    // A mistyped id must not rewrite another project's history. Some models fill in 0 for every id.
    const [old, retired, finished] = [replaces, retire, done].map((typed) =>
      typed && typed !== "0" ? requireAllowed(db, typed, caller, scope) : undefined,
    );
    const closed = finished ?? retired;
    const note: Note = { ...given, ...scope, files: fromRoot(files, scope.place), replaces: old?.id, by: "agent" };
    const reply = closed
      ? closeAsAgent(db, closed, { reason: note.text, quote: note.quote, done: closed === finished })
      : await describeSaved(db, remember(db, note), note);
    wakeDrain();
    return quote(reply);
  },
});
