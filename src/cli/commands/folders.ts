import { UsageError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { folderFiles, refreshFolders, removeBlocks } from "../../export/folder-context.ts";
import { saveSettings } from "../../settings/save.ts";
import { openDatabase } from "../../store/database.ts";
import { command, transferSettings } from "../context.ts";
import { note, print } from "../terminal.ts";

command("folders [action]", "List folder context files; `on` writes them, and `off` removes them all")
  .example("  $ mem folders on")
  .example("  $ mem folders off")
  .action(async (action = "list") => {
    if (!["list", "on", "off"].includes(action))
      throw new UsageError("use `mem folders`, `folders on` or `folders off`");
    using db = openDatabase();
    if (action !== "list") saveSettings({ folderContext: action === "on" || undefined });
    if (action === "off") return print(`Removed the block from ${plural(removeBlocks(db).length, "file")}.`);
    if (action === "on") await refreshFolders(db, transferSettings("written"), true);
    const paths = [...folderFiles(db).keys()];
    if (paths.length > 0) print(paths.join("\n"));
    else note(`No folder has a context file${action === "on" ? " yet" : ""}.`);
  });
