import { UsageError } from "../../core/errors.ts";
import { parseChoice } from "../../core/typed.ts";
import { NOTE_ROLES, type Note, saveNote } from "../../curate/remember.ts";
import { command, PROJECT, whoRuns } from "../context.ts";

command("remember [...text]", "Save a note for later sessions; with no text, it is read from stdin")
  .option(...PROJECT)
  .overridable("--role <role>", `What it is: ${NOTE_ROLES.join(", ")}`)
  .overridable("--quote <words>", "For an agent that saves or replaces a rule: the user's own words")
  .overridable("--type <type>", "Its type, such as decision (discovery by default)")
  .flag("--pin", "Keep it at the top of every briefing")
  .option("--replaces <id>", "Keep that memory only as history that points to this one")
  .example('mem remember "Staging deploys need the VPN"', 'mem remember --role todo "Move the importer to streams"')
  .example('mem remember --replaces 42 "The API listens on port 8080"')
  .withStore("write", async ({ db, project, place, flags: { role, type, quote, pin, replaces } }, words: string[]) => {
    const text = words.join(" ") || (process.stdin.isTTY ? "" : await Bun.stdin.text());
    if (!text.trim()) throw new UsageError("give the text to remember");
    const note: Note = { project, place, text, type, quote, by: whoRuns(), pinned: pin, replaces };
    if (role !== undefined) note.role = parseChoice("--role", role, NOTE_ROLES);
    return (await saveNote(db, note)).message;
  });
