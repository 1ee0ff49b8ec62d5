/**
 * The drain's refine pass. The drains that hooks start get no `MEM_*` variables and no keys. So when the user's own
 * drain relied on one, they leave the work to it. With `builtin`, the code that sends requests is not loaded.
 */
import { MemError } from "../../core/errors.ts";
import { listFaults } from "../../log/faults.ts";
import { loadConfig } from "../../settings/load.ts";
import type { DrainContext } from "../../store/pass.ts";
import { readState, writeState } from "../../store/state.ts";
import { listObservers, type Observer } from "./providers/observers.ts";

const STATE_KEY = "observer.variables";
const NEEDED = ["provider", "baseUrl", "apiKey"] as const;

/** The settings that a provider had from variables only. */
type FromVariables = { provider: string; settings: (typeof NEEDED)[number][]; advice: string };

/** Undefined when `settings.json` has all that the observer needs. */
export function findVariables({ name: provider, settings, key }: Observer): FromVariables | undefined {
  const [file, given] = [loadConfig({}).settings, { ...settings, apiKey: key }];
  const names = NEEDED.filter((name) => given[name] && (name === "provider" ? file[name] === "builtin" : !file[name]));
  const commands = names.map((name) => `\`mem config set ${name} …\``).join(", ");
  const advice = `The drains that hooks start cannot see your variables, so turns are refined only when you run \`mem drain\`. To refine in the background: ${commands}`;
  return names.length > 0 ? { provider, settings: names, advice } : undefined;
}

function lacksVariables({ db, settings }: DrainContext): boolean {
  const last = readState<FromVariables>(db, STATE_KEY);
  if (settings.provider === "builtin") return !!last?.settings.includes("provider");
  return settings.provider === last?.provider && last.settings.some((name) => !settings[name]);
}

export async function refine(context: DrainContext): Promise<void> {
  const { db, settings, foreground, defer } = context;
  if (!foreground && lacksVariables(context)) {
    // This drain cannot reach the provider, so it must not clear the provider's fault by succeeding.
    const fault = listFaults().find(({ name }) => name === "observer");
    if (fault) throw new MemError(fault.message);
    return;
  }
  const observers = listObservers(db, settings);
  const variables = foreground && observers[0] ? findVariables(observers[0]) : undefined;
  if (foreground) writeState(db, STATE_KEY, variables);
  if (variables) defer(variables.advice);
  if (observers[0]) await (await import("./refining/send.ts")).refineQueue(context, observers);
}
