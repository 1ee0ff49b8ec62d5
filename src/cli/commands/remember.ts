import { wakeDrain } from "../../capture/wake.ts";
import { UsageError } from "../../core/errors.ts";
import { lastTyped, parseChoice, type Typed } from "../../core/typed.ts";
import { describeSaved, NOTE_ROLES, type Note, remember } from "../../curate/remember.ts";
import { openDatabase } from "../../store/database.ts";
import { command, type Flags, type Opened, PROJECT_OPTION, withStore } from "../context.ts";
import { speaker } from "../speaker.ts";
import { print } from "../terminal.ts";

type NoteFlags = Flags & { role?: Typed; quote?: Typed; pin?: boolean; replaces?: string | number };

async function run({ db, project, place }: Opened, words: string[], flags: NoteFlags): Promise<void> {
  const text = words.join(" ") || (process.stdin.isTTY ? "" : await Bun.stdin.text());
  if (!text.trim()) throw new UsageError("give the text to remember");
  const [role, type, quote] = [flags.role, flags.type, flags.quote].map(lastTyped);
  const note: Note = { project, place, text, type, quote, by: speaker(), pinned: flags.pin, replaces: flags.replaces };
  if (role !== undefined) note.role = parseChoice("--role", role, NOTE_ROLES);
  print(await describeSaved(db, remember(db, note), note));
  wakeDrain();
}

command("remember [...text]", "Save a note for later sessions; with no text, it is read from stdin")
  .option(...PROJECT_OPTION)
  .option("--role <role>", `What it is: ${NOTE_ROLES.join(", ")}`)
  .option("--quote <words>", "For an agent that saves or replaces a rule: the user's own words")
  .option("--type <type>", "Its type, such as decision (discovery by default)")
  .option("--pin", "Keep it at the top of every briefing")
  .option("--replaces <id>", "Keep that memory only as history that points to this one")
  .example('  $ mem remember "Staging deploys need the VPN"')
  .example('  $ mem remember --role todo "Move the importer to streams"')
  .example('  $ mem remember --replaces 42 "The API listens on port 8080"')
  .action(withStore(run, openDatabase));
