/**
 * Plans installs and uninstalls. A plan changes nothing until it is applied. A broken file of a host that is not
 * being changed is ignored here, and `mem doctor` reports it.
 */
import { attempt } from "../core/errors.ts";
import { readUserFile, resolveLinks } from "../core/user-files.ts";
import { grokAgents } from "../hosts/grok-bot.ts";
import { HOST_NAMES, HOSTS, type HostName } from "../hosts/hosts.ts";
import { type Plan, planChanges } from "./changes.ts";
import { readSettings } from "./entries.ts";
import type { Part } from "./parts.ts";
import { type Install, readReceipt } from "./receipt.ts";
import { findRulesFile } from "./rules-files.ts";
import { makeParts, PLUGIN } from "./setups.ts";

export function hasClaudePlugin(): boolean {
  const file = HOSTS["claude-code"].home("settings.json");
  return attempt(() => readSettings({ file }))?.enabledPlugins?.[PLUGIN] === true;
}

const isSame = (a: Install, b: Install): boolean => a.host === b.host && a.profile === b.profile && a.rules === b.rules;

export function listParts(install: Install, executable: string): Part[] {
  const parts = [makeParts({ ...install, executable }), findRulesFile(install) ?? []].flat();
  return parts.filter(({ role }) => role !== "permission" || install.allowTools);
}

export function planInstall(installs: Install[], executable: string): Plan {
  const receipt = readReceipt();
  const replacing = (old: Install): Install | undefined => installs.find((install) => isSame(install, old));
  const revoked = receipt.installs
    .filter((old) => replacing(old)?.allowTools === false)
    .flatMap((old) => listParts(old, executable).filter(({ role }) => role === "permission"));
  receipt.installs = [...receipt.installs.filter((old) => !replacing(old)), ...installs];
  return planChanges({ remove: revoked, add: installs.flatMap((install) => listParts(install, executable)) }, receipt);
}

/** All that mem may have written for an install. Entries match any path to `mem`, so the real one is not needed. */
function listWritten(install: Install): Part[] {
  const agents = install.host === "grok-bot" ? grokAgents(install.root) : [];
  const memories = agents.map(({ memoryFile }): Part => ({ file: memoryFile, role: "rules", preface: "" }));
  return [...listParts(install, "mem"), ...memories];
}

/** The installs that the receipt lists, and any other host that has mem's hooks or server in its settings. */
export function currentInstalls(): Install[] {
  const { installs } = readReceipt();
  const listed = installs.flatMap((install) => attempt(() => listWritten(install)) ?? []);
  const isFound = (host: HostName): boolean => {
    // Only the first part is proof, because another host may share the later ones.
    const [part] = listWritten({ host });
    if (!part || listed.some(({ file }) => file === part.file)) return false;
    return /\bmem\b/.test(readUserFile(part.file) ?? "") && planChanges({ remove: [part] }).changes.length > 0;
  };
  const others = HOST_NAMES.filter((host) => host !== "t3code" && !installs.some((install) => install.host === host));
  return [...installs, ...others.filter((host) => attempt(() => isFound(host))).map((host) => ({ host }))];
}

/** `sharers` are the hosts that stay installed and share a part with a removed one. That part is kept. */
export function planUninstall(hosts: HostName[], profile?: string): Plan & { sharers: HostName[] } {
  const receipt = readReceipt();
  const leaves = (install: Install): boolean =>
    hosts.includes(install.host) && (install.host !== "dsh" || !profile || install.profile === profile);
  const named = hosts.map((host): Install => ({ host, profile }));
  const parts = [...receipt.installs.filter(leaves), ...named].flatMap(listWritten);
  receipt.installs = receipt.installs.filter((install) => !leaves(install));

  const identify = ({ file, role }: Part): string => `${role} ${resolveLinks(file)}`;
  const keptFor = new Map<string, HostName>();
  for (const install of receipt.installs)
    for (const part of attempt(() => listWritten(install)) ?? []) keptFor.set(identify(part), install.host);
  const sharers = [...new Set(parts.flatMap((part) => keptFor.get(identify(part)) ?? []))];
  return { ...planChanges({ remove: parts.filter((part) => !keptFor.has(identify(part))) }, receipt), sharers };
}
