import type { CAC } from "cac";
import { wakeDrain } from "../../capture/wake.ts";
import { UsageError } from "../../core/errors.ts";
import { remember } from "../../curate/remember.ts";
import { type ProjectFlags, scopeOf } from "../../projects/typed.ts";
import { openDatabase } from "../../store/database.ts";
import { parseId } from "../../store/memories.ts";
import { PROJECT_OPTION } from "../context.ts";
import { speaker } from "../speaker.ts";
import { print } from "../terminal.ts";

interface Flags extends ProjectFlags {
  type?: string;
  pin?: boolean;
  replaces?: string | number;
}

export default function register(cli: CAC): void {
  cli
    .command("remember [...text]", "Save a note for later sessions; with no text, it is read from stdin")
    .option(...PROJECT_OPTION)
    .option("--type <type>", "Its type, such as decision (discovery by default)")
    .option("--pin", "Keep it at the top of every briefing")
    .option("--replaces <id>", "Keep that memory only as history that points to this one")
    .example('  $ mem remember "Staging deploys need the VPN"')
    .example('  $ mem remember --replaces 42 "The API listens on port 8080"')
    .action(async (words: string[], flags: Flags) => {
      const text = words.join(" ") || (process.stdin.isTTY ? "" : await Bun.stdin.text());
      if (!text.trim()) throw new UsageError("give the text to remember");
      using db = openDatabase();
      const { replaces, pin: pinned, type } = flags;
      const memory = remember(db, {
        ...scopeOf(db, flags),
        text,
        by: speaker(),
        type: type?.toString(),
        pinned,
        replaces,
      });
      print(
        `Saved #${memory.id} in ${memory.project}${replaces === undefined ? "" : `, in place of #${parseId(replaces)}`}.`,
      );
      wakeDrain();
    });
}
