/** Where each host keeps its settings, honouring the variable that moves them. */
import { join } from "node:path";
import { expandPath } from "../core/paths.ts";

export type Folder = (...parts: string[]) => string;

export function folder(fallback: string, variable?: string, ...under: string[]): Folder {
  return (...parts) => join(expandPath((variable && process.env[variable]) || fallback), ...under, ...parts);
}

export const xdgConfig = folder("~/.config", "XDG_CONFIG_HOME");
export const claudeHome = folder("~/.claude", "CLAUDE_CONFIG_DIR");
export const cursorHome = folder("~/.cursor");
export const copilotHome = folder("~/.copilot", "COPILOT_HOME");
export const devinHome = folder("~/.config", "XDG_CONFIG_HOME", "devin");

/** For the hosts that a hook has to look up. */
export const hooksFile = {
  cursor: (): string => cursorHome("hooks.json"),
  copilot: (): string => copilotHome("hooks", "mem.json"),
  devin: (): string => devinHome("config.json"),
};
