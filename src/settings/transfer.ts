import { flag, integer, list, text } from "./declare.ts";

export const transfer = {
  syncIntervalMinutes: integer(15, {
    min: 0,
    max: 10_080,
    help: "The time between automatic syncs, or one minute after a session ends. 0 leaves syncing to `mem sync`.",
  }),
  syncPassages: flag(false, { help: "Send raw passages to your own remote too. A team's remote never gets them." }),
  syncAuthor: text("", { help: "The name that teammates see on your memories. Empty means git's user.name." }),
  folderContext: flag(false, { help: "Keep a block of recent activity in a file in each folder that was worked in." }),
  folderContextFile: text("CLAUDE.md", {
    pattern: /^[\w.-]+\.md$/i,
    expects: "a Markdown file's name, such as CLAUDE.md, CLAUDE.local.md or AGENTS.md",
    help: "The file that holds the block: CLAUDE.md, CLAUDE.local.md or AGENTS.md.",
  }),
  folderContextExclude: list([], { help: "Folders that get no block, as paths or globs from the project's root." }),
};
