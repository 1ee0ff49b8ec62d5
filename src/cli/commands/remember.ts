import type { CAC } from "cac";
import { wakeDrain } from "../../capture/wake.ts";
import { UsageError } from "../../core/errors.ts";
import { choiceOf, lastTyped, type Typed } from "../../core/typed.ts";
import { describeSaved, NOTE_ROLES, type Note, remember } from "../../curate/remember.ts";
import { type ProjectFlags, scopeOf } from "../../projects/typed.ts";
import { openDatabase } from "../../store/database.ts";
import { PROJECT_OPTION } from "../context.ts";
import { speaker } from "../speaker.ts";
import { print } from "../terminal.ts";

interface Flags extends ProjectFlags {
  type?: string;
  role?: Typed;
  quote?: Typed;
  pin?: boolean;
  replaces?: string | number;
}

export default function register(cli: CAC): void {
  cli
    .command("remember [...text]", "Save a note for later sessions; with no text, it is read from stdin")
    .option(...PROJECT_OPTION)
    .option("--role <role>", `What it is: ${NOTE_ROLES.join(", ")}`)
    .option("--quote <words>", "For an agent that saves or replaces a rule: the user's own words")
    .option("--type <type>", "Its type, such as decision (discovery by default)")
    .option("--pin", "Keep it at the top of every briefing")
    .option("--replaces <id>", "Keep that memory only as history that points to this one")
    .example('  $ mem remember "Staging deploys need the VPN"')
    .example('  $ mem remember --role todo "Move the importer to streams"')
    .example('  $ mem remember --replaces 42 "The API listens on port 8080"')
    .action(async (words: string[], flags: Flags) => {
      const text = words.join(" ") || (process.stdin.isTTY ? "" : await Bun.stdin.text());
      if (!text.trim()) throw new UsageError("give the text to remember");
      using db = openDatabase();
      const { replaces, pin: pinned, type } = flags;
      const role = lastTyped(flags.role);
      const note: Note = {
        ...scopeOf(db, flags),
        text,
        by: speaker(),
        type: type?.toString(),
        role: role === undefined ? role : choiceOf("--role", role, NOTE_ROLES),
        quote: lastTyped(flags.quote),
        pinned,
        replaces,
      };
      print(await describeSaved(db, remember(db, note), note));
      wakeDrain();
    });
}
