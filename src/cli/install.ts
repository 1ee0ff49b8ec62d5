/** The conversation around `mem install` and `mem uninstall`: show what will change, ask, do it, say what is next. */
import { delimiter, dirname } from "node:path";
import { wakeDrain } from "../capture/wake.ts";
import { MemError, UsageError } from "../core/errors.ts";
import { dataPath, expandPath, homeDir } from "../core/files.ts";
import { locate } from "../core/place.ts";
import { parseChoice } from "../core/typed.ts";
import { grokRoot } from "../hosts/grok-bot.ts";
import { HOST_NAMES, type HostName, normaliseHost, requireHost } from "../hosts/hosts.ts";
import { applyPlan, type Change } from "../install/changes.ts";
import { listMissingConsent } from "../install/consent.ts";
import { chooseExecutable, placeExecutable } from "../install/executable.ts";
import { currentInstalls, hasClaudePlugin, listParts, planInstall, planUninstall } from "../install/installs.ts";
import type { Install } from "../install/receipt.ts";
import { findRulesFile, RULES } from "../install/rules-files.ts";
import { ADVICE, detectHosts, INSTALLED_TWICE, PLUGIN } from "../install/setups.ts";
import { parseSetting } from "../settings/load.ts";
import { offerExtras } from "./offers.ts";
import { confirm, confirmByDefault, isInteractive, print, table } from "./terminal.ts";

type Switches = { yes?: boolean; dryRun?: boolean; rules?: boolean };
type Flags = Switches & { ide?: string | string[]; dshProfile?: string; provider?: string; tools?: string };

function parseHosts(names: string[], { ide = [] }: Flags): HostName[] {
  const typed = [names, ide].flat().flatMap((name) => name.split(","));
  return [...new Set(typed.filter(Boolean).map(normaliseHost).map(requireHost))];
}

function readProfile({ dshProfile }: Flags, hosts: HostName[]): string | undefined {
  if (dshProfile === undefined) return undefined;
  if (!hosts.includes("dsh")) throw new UsageError("--dsh-profile goes with the host dsh");
  if (!/^\w[\w.-]*$/.test(dshProfile)) throw new UsageError(`"${dshProfile}" is not the name of a dsh profile`);
  return dshProfile;
}

/** What to install for each host. An upgrade keeps the profiles and rules files in `earlier`, unless flags override. */
function chooseInstalls(hosts: HostName[], earlier: Install[], flags: Flags): Install[] {
  const profile = readProfile(flags, hosts);
  if (flags.rules && !hosts.some((host) => host in RULES))
    throw new UsageError(`--rules goes with ${Object.keys(RULES).join(", ")}`);
  return hosts.flatMap((host) => {
    const kept = earlier.filter((install) => install.host === host);
    if (kept.length > 0 && !flags.rules && !profile) return kept;
    const rules = flags.rules && host in RULES ? locate(process.cwd()).root : undefined;
    const root = host === "grok-bot" ? grokRoot() : undefined;
    return { host, profile: host === "dsh" ? profile : undefined, rules, root };
  });
}

const withTilde = (path: string): string =>
  path.startsWith(expandPath("~/x").slice(0, -1)) ? `~${path.slice(homeDir().length)}` : path;

function formatChange({ file, roles, before, after }: Change): string[] {
  const verb = before === undefined ? "create" : "edit";
  return [`  ${after === undefined ? "delete" : verb}`, withTilde(file), [...roles].join(", ")];
}

/** Shows the changes, and returns whether to make them. Without a terminal, naming a host counts as a yes. */
async function confirmChanges(title: string, rows: string[][], flags: Flags, named: boolean): Promise<boolean> {
  print(rows.length > 0 ? `${title}:\n${table(rows)}` : `${title}: no file needs to change.`);
  if (!flags.dryRun) {
    if (flags.yes || (named && (rows.length === 0 || !isInteractive()))) return true;
    if (!isInteractive()) throw new UsageError("nothing was changed. Name the hosts, or add --yes");
    if (await confirm("Go ahead?")) return true;
  }
  print("Nothing was changed.");
  return false;
}

function* listAdvice(install: Install, executable: string): Generator<string> {
  const [{ host }, rules] = [install, findRulesFile(install)];
  if (rules)
    yield `${host}: ${withTilde(rules.file)} will hold this project's memories; keep it out of version control.`;
  else if (ADVICE[host]) yield `${host}: ${ADVICE[host]}`;
  if (host === "claude-code" && hasClaudePlugin()) yield INSTALLED_TWICE;
  yield* listMissingConsent(listParts(install, executable));
}

/** Asks whether agents may call mem's tools unprompted. An earlier answer holds until `--tools` changes it. */
async function askAboutTools(installs: Install[], executable: string): Promise<void> {
  const canAllow = (install: Install): boolean =>
    listParts({ ...install, allowTools: true }, executable).some(({ role }) => role === "permission");
  const unanswered = installs.filter((install) => install.allowTools === undefined && canAllow(install));
  if (unanswered.length === 0) return;
  const question = `Let ${unanswered.map(({ host }) => host).join(", ")} search and save memories without asking you at each call?`;
  if (!isInteractive())
    return print("Agents may ask before each call of mem's tools. To allow them: mem install --tools allow");
  const allowTools = await confirmByDefault(question);
  for (const install of unanswered) install.allowTools = allowTools;
}

const isClaude = ({ host }: Install): boolean => host === "claude-code";

export async function install(names: string[], flags: Flags): Promise<void> {
  const named = parseHosts(names, flags);
  const provider = flags.provider === undefined ? undefined : parseSetting("provider", flags.provider);
  const tools = flags.tools === undefined ? undefined : parseChoice("--tools", flags.tools, ["allow", "ask"]);
  const present = currentInstalls();
  const earlier = named.length > 0 ? [] : present;
  const hosts = named.length > 0 ? named : [...new Set([...detectHosts(), ...earlier.map(({ host }) => host)])];
  if (hosts.length === 0)
    throw new MemError(`no host was found on this machine. Name one of: ${HOST_NAMES.join(", ")}`);
  const byPlugin = hosts.includes("claude-code") && hasClaudePlugin() && !present.some(isClaude);
  const installs = chooseInstalls(hosts, earlier, flags).filter((one) => !(byPlugin && isClaude(one)));
  for (const one of installs) {
    const answered = present.find(({ host }) => host === one.host)?.allowTools;
    one.allowTools = tools ? tools === "allow" : (answered ?? flags.yes);
  }

  const { path, current } = chooseExecutable();
  const rows = planInstall(installs, path).changes.map(formatChange);
  if (!current) rows.unshift(["  copy", withTilde(path), "executable"]);
  if (!(await confirmChanges(`Installing for ${hosts.join(", ")}`, rows, flags, named.length > 0))) return;
  await askAboutTools(installs, path);
  if (!current) placeExecutable(path);
  // Planned again, since a running host may have saved its settings while the question waited.
  applyPlan(planInstall(installs, path));

  print("Installed. mem starts with each host's next session, and `mem doctor` checks it.");
  if (byPlugin) print("claude-code: it has mem as a plugin, which needs only the executable.");
  for (const line of new Set(installs.flatMap((one) => [...listAdvice(one, path)]))) print(line);
  if (!process.env.PATH?.split(delimiter).some((entry) => expandPath(entry) === dirname(path)))
    print(`${withTilde(dirname(path))} is not on your PATH. Hooks work without it; add it to run \`mem\` yourself.`);
  if (process.env.MEM_DATA_DIR)
    print("A host uses this data folder only when it is started with the same MEM_DATA_DIR.");
  await offerExtras(hosts, flags.yes, provider);
  if (installs.some(({ host, rules }) => rules || host === "grok-bot")) wakeDrain();
}

export async function uninstall(names: string[], flags: Flags): Promise<void> {
  const named = parseHosts(names, flags);
  const hosts = named.length > 0 ? named : [...new Set(currentInstalls().map(({ host }) => host))];
  if ((named.length === 0 || named.includes("claude-code")) && hasClaudePlugin())
    print(`Claude Code keeps mem as a plugin. To remove that: claude plugin uninstall ${PLUGIN}`);
  if (hosts.length === 0) return print("mem is in no host's settings.");
  const profile = readProfile(flags, hosts);
  const { changes, sharers } = planUninstall(hosts, profile);
  const rows = changes.map(formatChange);
  if (!(await confirmChanges(`Uninstalling from ${hosts.join(", ")}`, rows, flags, named.length > 0))) return;
  applyPlan(planUninstall(hosts, profile));
  if (sharers.length > 0) print(`What ${sharers.join(" and ")} also needs stays until you uninstall that too.`);
  print(`Uninstalled. Your memories stay in ${withTilde(dataPath())}, and so does the executable that reads them.`);
}
