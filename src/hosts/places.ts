/** Where each host keeps its settings, including the environment variable that overrides the location. */
import { join } from "node:path";
import { expandPath } from "../core/files.ts";

/** Gives a folder, or a path inside it. */
export type Folder = (...parts: string[]) => string;

/** The folder in `variable` if that is set, or else `usual`. The names in `under` are appended to either. */
export function folder(usual: string, variable?: string, ...under: string[]): Folder {
  return (...parts) => join(expandPath((variable && process.env[variable]) || usual), ...under, ...parts);
}

const onWindows = process.platform === "win32";

const xdgConfig = folder("~/.config", "XDG_CONFIG_HOME");
const appConfig = onWindows ? folder("~/AppData/Roaming", "APPDATA") : xdgConfig;
/** Where VS Code and its forks keep their settings, each in a folder of its own name. */
export const editorsHome = process.platform === "darwin" ? folder("~/Library/Application Support") : appConfig;
const EDITORS = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];
/** Where each of those editors would keep an extension's data. */
export const extensionFolders = (id: string): string[] =>
  EDITORS.map((editor) => editorsHome(editor, "User/globalStorage", id));
export const ROO_CODE_EXTENSION = "rooveterinaryinc.roo-cline";
export const gooseHome: Folder = (...parts) => appConfig(onWindows ? "Block/goose/config" : "goose", ...parts);
export const claudeHome = folder("~/.claude", "CLAUDE_CONFIG_DIR");
export const qwenHome = folder("~/.qwen", "QWEN_HOME");
export const kimiHome = folder("~/.kimi-code", "KIMI_CODE_HOME");
export const cursorHome = folder("~/.cursor");
export const copilotHome = folder("~/.copilot", "COPILOT_HOME");
export const devinHome: Folder = (...parts) => appConfig("devin", ...parts);
export const home = folder("~");
export const codexHome = folder("~/.codex", "CODEX_HOME");
export const geminiHome = folder("~", "GEMINI_CLI_HOME", ".gemini");
const localAppData = folder("~/AppData/Local", "LOCALAPPDATA");
export const hermesHome = folder(onWindows ? localAppData("hermes") : "~/.hermes", "HERMES_HOME");
export const xdgData = folder("~/.local/share", "XDG_DATA_HOME");
export const piHome = folder("~/.pi/agent", "PI_CODING_AGENT_DIR");
export const ompHome = folder("~/.omp/agent", "PI_CODING_AGENT_DIR");
export const opencodeHome: Folder = (...parts) => xdgConfig("opencode", ...parts);
export const windsurfHome = folder("~/.codeium/windsurf");

/** Where mem's hooks are registered, for the hosts that may run Claude Code's hooks as well as their own. */
export const hooksFile = {
  "claude-code": (): string => claudeHome("settings.json"),
  codex: (): string => codexHome("hooks.json"),
  cursor: (): string => cursorHome("hooks.json"),
  copilot: (): string => copilotHome("hooks", "mem.json"),
  devin: (): string => devinHome("config.json"),
};
