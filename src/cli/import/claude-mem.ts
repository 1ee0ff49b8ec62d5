/** What `mem import` asks and reports about claude-mem's settings and rows. */
import { MemError } from "../../core/errors.ts";
import { quote } from "../../core/frame.ts";
import { grouped } from "../../core/text.ts";
import type { Account } from "../../import/claude-mem/import.ts";
import { chooseSettingsToCarry } from "../../import/claude-mem/settings.ts";
import { readSettings } from "../../import/claude-mem/source.ts";
import { formatTally } from "../../import/tally.ts";
import { loadConfig } from "../../settings/load.ts";
import { displayValue, requireKey, saveSettings } from "../../settings/save.ts";
import { confirm, isInteractive, print, table } from "../terminal.ts";

function saveAndPrint(changes: Record<string, unknown>): void {
  if (Object.keys(changes).length === 0) return;
  saveSettings(changes);
  const { settings } = loadConfig();
  for (const key of new Set(Object.keys(changes).map(requireKey)))
    print(`Carried over: ${key} = ${quote(displayValue(key, settings[key]))}`);
}

export async function carrySettings(path: string): Promise<void> {
  const theirs = readSettings(path);
  if (!theirs)
    throw new MemError(
      `${path} is not valid JSON, and may name projects to exclude. Mend it, or import the database by its path`,
    );
  const { changes, provider, left, meaningless } = chooseSettingsToCarry(theirs, loadConfig());
  saveAndPrint(changes);
  for (const reason of left) print(`Not carried over: ${quote(reason)}`);
  // A group such as TELEGRAM_* is named once.
  const groups = Map.groupBy(meaningless, (name) => name.split("_")[0]);
  const names = [...groups].flatMap(([group, own]) => (own.length > 3 ? `${group}_*` : own));
  if (names.length > 0) print(`These settings of claude-mem's have no meaning here: ${quote(names.join(", "))}`);
  if (!provider) return;
  const question = `claude-mem sent your sessions to ${provider.name}, which costs money or quota. mem works without it. Turn it on?`;
  if (await confirm(question)) return saveAndPrint(provider.changes);
  const advice = `To turn it on, run this import again${isInteractive() ? "" : " in a terminal"}.`;
  print(`The provider ${quote(provider.name)} stays off, since it can cost money. ${advice}`);
}

export function printAccount(path: string, account: Account): void {
  const rows = Object.entries(account).map(([name, tally]) => [
    name,
    grouped([...tally.values()].reduce((sum, n) => sum + n, 0)),
    grouped(tally.get("imported") ?? 0),
    formatTally(tally, ["imported"]),
  ]);
  print(`From ${path}:\n${table([["", "Rows", "Imported", "Not imported"], ...rows])}`);
}
