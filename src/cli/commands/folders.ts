import { UsageError } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { listFolderFiles, refreshFolders } from "../../export/folder-context.ts";
import { saveSettings } from "../../settings/save.ts";
import { command, currentSettings, requireSettings } from "../context.ts";
import { inform } from "../terminal.ts";

command("folders [action]", "List folder context files; `on` writes them, and `off` removes them all")
  .example("mem folders on", "mem folders off")
  .withStore("read", async ({ db }, action: string = "list") => {
    if (!["list", "on", "off"].includes(action))
      throw new UsageError("use `mem folders`, `folders on` or `folders off`");
    if (action !== "list") saveSettings({ folderContext: action === "on" || undefined });
    if (action === "off") {
      const { size } = listFolderFiles(db);
      await refreshFolders(db, { ...currentSettings(), folderContext: false }, true);
      return `Removed the block from ${plural(size, "file")}.`;
    }
    if (action === "on") await refreshFolders(db, requireSettings("written"), true);
    const paths = [...listFolderFiles(db).keys()];
    return paths.join("\n") || inform(`No folder has a context file${action === "on" ? " yet" : ""}.`);
  });
