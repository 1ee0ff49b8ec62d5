import { MemError } from "../core/errors.ts";
import type { Settings } from "../core/settings/all.ts";
import { loadConfig } from "../core/settings/load.ts";
import { currentSettings } from "./context.ts";

/** The settings, for a command that moves memories in or out and so must be sure of what is excluded. */
export function transferSettings(verb: string): Settings {
  const { settings, problems, unsure } = loadConfig();
  if (unsure || settings.disabled)
    throw new MemError(`nothing was ${verb}: ${unsure ? problems.join(" ") : "the disabled setting is on"}`);
  return currentSettings();
}
