/** The lines of `mem doctor` about hosts. */
import { accessSync, constants, existsSync } from "node:fs";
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
import { chooseExecutable } from "../../install/executable.ts";
import { currentInstalls, listParts } from "../../install/installs.ts";
import type { Part } from "../../install/parts.ts";
import { type Install, readReceipt } from "../../install/receipt.ts";
import type { Db } from "../../store/database.ts";
import { lastHookTime } from "../../store/sessions.ts";
import type { Patient } from "../check.ts";

/** A host goes on writing a transcript for a while after its last hook. */
const TRANSCRIPT_LAG_MS = 10 * MINUTE_MS;

type Result = Omit<Check, "name">;

function canRun(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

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
  // Cursor writes its database whenever it is open.
  const transcripts = findHistory({ host, since: seen + TRANSCRIPT_LAG_MS })[0]?.paths.filter(
    (path) => !path.endsWith(".vscdb"),
  );
  if (!transcripts?.length) return { status: "ok", detail: `hooks are registered, and ${fired}` };
  const newer = `hooks ${fired}, but it has ${plural(transcripts.length, "newer transcript")}`;
  return {
    status: "warn",
    detail: `${newer}. Unless mem was off in those sessions, upgrade mem and run \`mem install ${host}\`. \`mem import ${host}\` takes them in`,
  };
}

function checkGrokBot({ root }: Install): Result {
  return grokAgents(root).length > 0
    ? { status: "ok", detail: "each drain reads its logs" }
    : {
        status: "warn",
        detail: "no agent was found. Set GROK_BOT_AGENT_DATA to its data folder and run `mem install grok-bot`",
      };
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

function executableCheck(path: string, current: boolean): Check {
  const name = "executable";
  if (!canRun(path))
    return { name, status: "fail", detail: `hosts call ${path}, which cannot be run. Run \`mem install\`` };
  if (current) return { name, status: "ok", detail: path };
  return {
    name,
    status: "warn",
    detail: `hosts call ${path}, which is another build. Run \`mem install\` from the newer one`,
  };
}

export default function examine({ db }: Patient): Check[] {
  const installs = currentInstalls();
  const byPlugin = hasClaudePlugin() && !installs.some(({ host }) => host === "claude-code");
  const plugin = byPlugin ? [{ name: "claude-code plugin", ...checkFiring("claude-code", db) }] : [];
  if (installs.length === 0) {
    return byPlugin
      ? plugin
      : [{ name: "hosts", status: "warn", detail: "mem is installed in no host. Run `mem install`" }];
  }
  const { path, current } = chooseExecutable();
  const checks = installs.map((install): Check => {
    const name = [install.host, install.profile, install.rules].filter(Boolean).join(" ");
    try {
      return { name, ...checkInstall(install, path, db) };
    } catch (error) {
      return { name, status: "fail", detail: messageOf(error) };
    }
  });
  return [executableCheck(path, current), ...plugin, ...checks];
}
