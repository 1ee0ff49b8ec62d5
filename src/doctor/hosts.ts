/** The checks of `mem doctor` about hosts. */
import { existsSync } from "node:fs";
import { attempt } from "../core/errors.ts";
import { readText } from "../core/files.ts";
import { plural } from "../core/text.ts";
import { duration, MINUTE_MS } from "../core/time.ts";
import { grokAgents } from "../hosts/grok-bot.ts";
import { findHistory } from "../import/history.ts";
import { planChanges } from "../install/changes.ts";
import { listMissingConsent } from "../install/consent.ts";
import { findEntry, readSettings } from "../install/entries.ts";
import { chooseExecutable, type Executable } from "../install/executable.ts";
import { currentInstalls, hasClaudePlugin, listParts } from "../install/installs.ts";
import type { Part } from "../install/parts.ts";
import type { Install } from "../install/receipt.ts";
import { INSTALLED_TWICE } from "../install/setups.ts";
import { type Db, selectValue } from "../store/database.ts";
import { type Finding, fail, ok, runCheck, warn } from "./check.ts";

/** A host goes on writing a transcript for a while after its last hook. */
const TRANSCRIPT_LAG_MS = 10 * MINUTE_MS;
const NO_GROK = "no agent was found. Set GROK_BOT_AGENT_DATA to its data folder and run `mem install grok-bot`";

function isMissing(part: Part): boolean {
  return (
    !existsSync(part.file) || ("entries" in part && part.entries.some((own) => !findEntry(readSettings(part), own)))
  );
}

/** Whether the host's own settings turn all hooks off. */
function isSwitchedOff(part: Part): boolean {
  const data = "entries" in part ? readSettings(part) : null;
  return data?.disableAllHooks === true || data?.hooksConfig?.enabled === false || data?.features?.hooks === false;
}

/** A host that writes transcripts while no hook fires has probably changed how it runs hooks. */
function checkFiring(host: string, db: Db | undefined): Finding {
  const seen = db && selectValue(db, "SELECT max(hooked_at) FROM sessions WHERE host = ?", host);
  if (seen === undefined) return warn("hooks are registered, but none has fired yet. Start a new session in it");
  const fired = `last fired ${duration(Date.now() - seen)} ago`;
  const [history] = findHistory({ host, since: seen + TRANSCRIPT_LAG_MS });
  // Cursor writes its database whenever it is open, so a newer one does not mean that a session was missed.
  const newer = history?.paths.filter((path) => !path.endsWith(".vscdb")).length;
  if (!newer) return ok(`hooks are registered, and ${fired}`);
  const remedy = `Unless mem was off there, upgrade it, then run \`mem install ${host}\` and \`mem import ${host}\``;
  return warn(`hooks ${fired}, but it has ${plural(newer, "newer transcript")}. ${remedy}`);
}

function checkInstall(install: Install, executable: string, db: Db | undefined): Finding {
  const { host, profile } = install;
  if (host === "grok-bot") return grokAgents(install.root).length > 0 ? ok("each drain reads its logs") : warn(NO_GROK);
  const remedy = `Run \`mem install ${host}${profile ? ` --dsh-profile ${profile}` : ""}${install.rules ? " --rules" : ""}\``;
  // The permission for mem's tools is not checked, because the user may have revoked it in the host.
  const parts = listParts({ ...install, allowTools: false }, executable);
  const missing = parts.find((part) => part.role !== "skill" && isMissing(part));
  if (missing) return fail(`${missing.file} lacks mem's ${missing.role}. ${remedy}`);
  const off = parts.find(isSwitchedOff);
  if (off) return fail(`${off.file} switches all hooks off. Remove that setting`);
  const [stale] = planChanges({ add: parts }).changes;
  if (stale) return warn(`${stale.file} differs from what this build installs. ${remedy}`);
  const [howToApprove] = listMissingConsent(parts);
  if (howToApprove) return fail(howToApprove);
  if (host === "claude-code" && hasClaudePlugin()) return warn(INSTALLED_TWICE);
  if (host === "t3code") return ok("the hosts that it runs have mem's hooks");
  return parts.some(({ role }) => role === "hooks") ? checkFiring(host, db) : ok("the MCP server is registered");
}

function checkExecutable({ path, current }: Executable): Finding {
  if (!Bun.which(path)) return fail(`hosts call ${path}, which cannot be run. Run \`mem install\``);
  if (current) return ok(path);
  return warn(`hosts call ${path}, which is another build. Run \`mem install\` from the newer one`);
}

export async function checkHosts(db: Db | undefined): Promise<Finding[]> {
  const installs = currentInstalls();
  const byPlugin = hasClaudePlugin() && !installs.some(({ host }) => host === "claude-code");
  const plugin = byPlugin ? [{ name: "claude-code plugin", ...checkFiring("claude-code", db) }] : [];
  if (installs.length === 0) return byPlugin ? plugin : [warn("mem is installed in no host. Run `mem install`")];
  const executable = chooseExecutable();
  const checks = installs.map((install) => {
    const name = [install.host, install.profile, install.rules].filter(Boolean).join(" ");
    return runCheck(name, () => checkInstall(install, executable.path, db));
  });
  return [{ name: "executable", ...checkExecutable(executable) }, ...plugin, ...(await Promise.all(checks)).flat()];
}

const CLAUDE_MEM_HOOK = /"command"\s*:\s*"(?:[^"\\]|\\.)*?(claude-mem|thedotmack)/;
/** Matches claude-mem's plugin when it is enabled in Claude Code's JSON or in Codex's TOML. */
const CLAUDE_MEM_PLUGIN = /("claude-mem@[^"]*"\s*:|^\[plugins\."claude-mem@[^"]*"\]\s*enabled\s*=)\s*true/m;

function runsClaudeMem({ file, role }: Part): boolean {
  const text = readText(file) ?? "";
  return CLAUDE_MEM_PLUGIN.test(text) || (role === "hooks" && CLAUDE_MEM_HOOK.test(text));
}

/** claude-mem installs into the same files as mem. A file that cannot be read is reported by its host's check. */
export function checkClaudeMem(): Finding | undefined {
  const installs: Install[] = hasClaudePlugin() ? [{ host: "claude-code" }, ...currentInstalls()] : currentInstalls();
  const found = installs.flatMap((install) => {
    const parts = attempt(() => listParts(install, "mem").filter(runsClaudeMem)) ?? [];
    return parts.map(({ file }) => `${install.host} (${file})`);
  });
  if (found.length === 0) return undefined;
  const where = [...new Set(found)].join(", ");
  const remedy = "Run `mem import claude-mem`, then `npx claude-mem uninstall`.";
  return warn(`claude-mem is hooked into ${where} too, so sessions are recorded and briefed twice.\n${remedy}`);
}
