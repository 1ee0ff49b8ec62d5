/** The lines of `mem doctor` about hosts. */
import { existsSync } from "node:fs";
import type { Check } from "../../core/check.ts";
import { messageOf } from "../../core/errors.ts";
import { plural } from "../../core/text.ts";
import { duration, MINUTE_MS } from "../../core/time.ts";
import { grokAgents } from "../../hosts/grok-bot.ts";
import { findHistory } from "../../import/history.ts";
import { planChanges, stepsTo } from "../../install/changes.ts";
import { BOTH_WAYS, hasClaudePlugin } from "../../install/claude-plugin.ts";
import { listMissingConsent } from "../../install/consent.ts";
import { findEntry, readSettings, valueAt } from "../../install/entries.ts";
import { chooseExecutable, type Executable } from "../../install/executable.ts";
import { currentInstalls, listParts } from "../../install/installs.ts";
import type { Part } from "../../install/parts.ts";
import { type Install, readReceipt } from "../../install/receipt.ts";
import type { Db } from "../../store/database.ts";
import { lastHookTime } from "../../store/sessions.ts";
import type { Patient } from "../check.ts";

/** A host goes on writing a transcript for a while after its last hook. */
const TRANSCRIPT_LAG_MS = 10 * MINUTE_MS;

type Result = Omit<Check, "name">;

function isMissing(part: Part): boolean {
  if (!existsSync(part.file)) return true;
  if (!("entries" in part)) return false;
  const data = readSettings(part);
  return part.entries.some((entry) => !findEntry(data, entry));
}

/** The hosts' own switches that stop every hook. */
function isSwitchedOff(part: Part): boolean {
  if (!("entries" in part)) return false;
  const data = readSettings(part);
  const isOff = (...path: string[]): boolean => valueAt(data, path) === false;
  return valueAt(data, ["disableAllHooks"]) === true || isOff("hooksConfig", "enabled") || isOff("features", "hooks");
}

/** A host that writes transcripts while no hook fires has probably changed how it runs hooks. */
function checkFiring(host: string, db: Db | undefined): Result {
  const seen = db && lastHookTime(db, host);
  if (seen === undefined)
    return { status: "warn", detail: "hooks are registered, but none has fired yet. Start a new session in it" };
  const fired = `last fired ${duration(Date.now() - seen)} ago`;
  const [history] = findHistory({ host, since: seen + TRANSCRIPT_LAG_MS });
  // Cursor writes its database whenever it is open.
  const newer = history?.paths.filter((path) => !path.endsWith(".vscdb")).length;
  if (!newer) return { status: "ok", detail: `hooks are registered, and ${fired}` };
  const remedy = `Unless mem was off there, upgrade it, then run \`mem install ${host}\` and \`mem import ${host}\``;
  return { status: "warn", detail: `hooks ${fired}, but it has ${plural(newer, "newer transcript")}. ${remedy}` };
}

function checkGrokBot({ root }: Install): Result {
  if (grokAgents(root).length > 0) return { status: "ok", detail: "each drain reads its logs" };
  const remedy = "Set GROK_BOT_AGENT_DATA to its data folder and run `mem install grok-bot`";
  return { status: "warn", detail: `no agent was found. ${remedy}` };
}

function checkInstall(install: Install, executable: string, db: Db | undefined): Result {
  const { host, profile } = install;
  if (host === "grok-bot") return checkGrokBot(install);
  const mend = `Run \`mem install ${host}${profile ? ` --dsh-profile ${profile}` : ""}${install.rules ? " --rules" : ""}\``;
  // The user may have taken the permission back in the host.
  const parts = listParts({ ...install, allowTools: false }, executable);
  const missing = parts.find((part) => part.role !== "skill" && isMissing(part));
  if (missing) return { status: "fail", detail: `${missing.file} lacks mem's ${missing.role}. ${mend}` };
  const off = parts.find(isSwitchedOff);
  if (off) return { status: "fail", detail: `${off.file} switches all hooks off. Remove that setting` };
  const [stale] = planChanges(stepsTo("add", parts), readReceipt());
  if (stale) return { status: "warn", detail: `${stale.file} differs from what this build installs. ${mend}` };
  const [awaited] = listMissingConsent(parts);
  if (awaited) return { status: "fail", detail: awaited };
  if (host === "claude-code" && hasClaudePlugin()) return { status: "warn", detail: BOTH_WAYS };
  if (host === "t3code") return { status: "ok", detail: "the hosts that it runs have mem's hooks" };
  const hasHooks = parts.some(({ role }) => role === "hooks");
  return hasHooks ? checkFiring(host, db) : { status: "ok", detail: "the MCP server is registered" };
}

function checkExecutable({ path, current }: Executable): Result {
  const calls = `hosts call ${path}, which`;
  if (!Bun.which(path)) return { status: "fail", detail: `${calls} cannot be run. Run \`mem install\`` };
  if (current) return { status: "ok", detail: path };
  return { status: "warn", detail: `${calls} is another build. Run \`mem install\` from the newer one` };
}

export default function examine({ db }: Patient): Check[] {
  const installs = currentInstalls();
  const byPlugin = hasClaudePlugin() && !installs.some(({ host }) => host === "claude-code");
  const plugin = byPlugin ? [{ name: "claude-code plugin", ...checkFiring("claude-code", db) }] : [];
  const nowhere: Check = { name: "hosts", status: "warn", detail: "mem is installed in no host. Run `mem install`" };
  if (installs.length === 0) return byPlugin ? plugin : [nowhere];
  const executable = chooseExecutable();
  const checks = installs.map((install): Check => {
    const name = [install.host, install.profile, install.rules].filter(Boolean).join(" ");
    try {
      return { name, ...checkInstall(install, executable.path, db) };
    } catch (error) {
      return { name, status: "fail", detail: messageOf(error) };
    }
  });
  return [{ name: "executable", ...checkExecutable(executable) }, ...plugin, ...checks];
}
