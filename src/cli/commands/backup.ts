import type { CAC } from "cac";
import { expandPath } from "../../core/paths.ts";
import { backup } from "../../export/backup.ts";
import { openDatabase } from "../../store/database.ts";
import { printExact } from "../terminal.ts";

export default function register(cli: CAC): void {
  cli
    .command("backup [path]", "Copy the database to a new file or into a folder (your home folder by default)")
    .example("  $ mem backup ~/backups")
    .action((path: string | number = "~") => {
      using db = openDatabase();
      printExact(backup(db, expandPath(String(path))));
    });
}
