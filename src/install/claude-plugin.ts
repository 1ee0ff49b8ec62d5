import { claudeHome } from "../hosts/places.ts";
import { readSettings, unlessBroken, valueAt } from "./entries.ts";

/** With its marketplace, since another may have a plugin of the same name. */
export const PLUGIN = "mem@mem";

export const BOTH_WAYS =
  "mem is in Claude Code's settings and is also a plugin, so its tools and skill are listed twice. Run `mem uninstall claude-code`, or disable the plugin.";

export function hasClaudePlugin(): boolean {
  const settings = unlessBroken(() => readSettings({ file: claudeHome("settings.json") }));
  return valueAt(settings, ["enabledPlugins", PLUGIN]) === true;
}
