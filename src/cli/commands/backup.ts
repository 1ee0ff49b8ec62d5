import { expandPath } from "../../core/paths.ts";
import { backup } from "../../export/backup.ts";
import { openDatabase } from "../../store/database.ts";
import { command } from "../context.ts";
import { printExact } from "../terminal.ts";

command("backup [path]", "Copy the database to a new file or into a folder (your home folder by default)")
  .example("  $ mem backup ~/backups")
  .action((path: string | number = "~") => {
    using db = openDatabase();
    printExact(backup(db, expandPath(String(path))));
  });
