import { asFields } from "../loose.ts";
import { claudeHome } from "../places.ts";
import { readSettings, valueAt } from "./entries.ts";

export const BOTH_WAYS =
  "mem is in Claude Code's settings and is also a plugin, so each hook runs twice. Run `mem uninstall claude-code`, or disable the plugin.";

/** A settings file that cannot be read is reported by the check of the host itself. */
export function hasClaudePlugin(): boolean {
  try {
    const plugins = asFields(valueAt(readSettings({ file: claudeHome("settings.json") }), ["enabledPlugins"]));
    return Object.entries(plugins).some(([name, enabled]) => name.startsWith("mem@") && enabled === true);
  } catch {
    return false;
  }
}
