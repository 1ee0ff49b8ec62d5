import { backup } from "../../export/backup.ts";
import { command } from "../context.ts";
import { printExact } from "../terminal.ts";

command("backup [path]", "Copy the database to a new file or into a folder (your home folder by default)")
  .example("mem backup ~/backups")
  .withStore("write", ({ db }, path: string = "~") => printExact(backup(db, path)));
