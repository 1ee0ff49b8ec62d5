import { claudeHome } from "../hosts/places.ts";
import { readSettings, valueAt } from "./entries.ts";

/** With its marketplace, since another may have a plugin of the same name. */
export const PLUGIN = "mem@mem";

export const BOTH_WAYS =
  "mem is in Claude Code's settings and is also a plugin, so its tools and skill are listed twice. Run `mem uninstall claude-code`, or disable the plugin.";

/** A settings file that cannot be read is reported by the check of the host itself. */
export function hasClaudePlugin(): boolean {
  try {
    return valueAt(readSettings({ file: claudeHome("settings.json") }), ["enabledPlugins", PLUGIN]) === true;
  } catch {
    return false;
  }
}
