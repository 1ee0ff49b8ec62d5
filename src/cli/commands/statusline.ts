import { command } from "../context.ts";
import { statusline } from "../statusline.ts";

command("statusline", "Print one line for a host's status bar: what was recalled, rules and to-dos")
  .example("mem statusline")
  .action(statusline);
