/** Installing into hosts and leaving them. A plan changes nothing until it is carried out. */
import { readUserFile, resolveLinks } from "../core/user-files.ts";
import { grokAgents } from "../hosts/grok-bot.ts";
import { HOST_NAMES, type HostName } from "../hosts/hosts.ts";
import { applyChanges, type Change, planChanges, type Step, stepsTo } from "./changes.ts";
import { unlessBroken } from "./entries.ts";
import type { Part } from "./parts.ts";
import { type Install, type Receipt, readReceipt } from "./receipt.ts";
import { findRulesFile } from "./rules-files.ts";
import { makeParts } from "./setups.ts";

type Plan = { changes: Change[]; carryOut(): void };

const isSame = (a: Install, b: Install): boolean => a.host === b.host && a.profile === b.profile && a.rules === b.rules;

export function listParts(install: Install, executable: string): Part[] {
  const rules = findRulesFile(install);
  const parts = makeParts({ ...install, executable }).filter(({ role }) => role !== "permission" || install.allowTools);
  return rules ? [...parts, { ...rules, role: "rules" }] : parts;
}

function makePlan(steps: Step[], receipt: Receipt): Plan {
  const changes = planChanges(steps, receipt);
  return { changes, carryOut: () => applyChanges(changes, receipt) };
}

export function planInstall(installs: Install[], executable: string): Plan {
  const receipt = readReceipt();
  const replacing = (old: Install): Install | undefined => installs.find((install) => isSame(install, old));
  const revoked = receipt.installs
    .filter((old) => replacing(old)?.allowTools === false)
    .flatMap((old) => listParts(old, executable).filter(({ role }) => role === "permission"));
  receipt.installs = [...receipt.installs.filter((old) => !replacing(old)), ...installs];
  const parts = installs.flatMap((install) => listParts(install, executable));
  return makePlan([...stepsTo("remove", revoked), ...stepsTo("add", parts)], receipt);
}

/** Uninstalling finds entries by what they run, so any path will do. */
const ANY_EXECUTABLE = "mem";

function listWritten(install: Install): Part[] {
  const agents = install.host === "grok-bot" ? grokAgents(install.root) : [];
  const memories = agents.map(({ memoryFile }): Part => ({ file: memoryFile, role: "rules", preface: "" }));
  return [...listParts(install, ANY_EXECUTABLE), ...memories];
}

/** What the receipt lists, and the hosts whose own hooks or server are there all the same. */
export function currentInstalls(): Install[] {
  const { installs } = readReceipt();
  const listed = installs.flatMap((install) => unlessBroken(() => listWritten(install)) ?? []);
  const isFound = (host: HostName): boolean => {
    // The first part is the host's alone; later ones may be shared.
    const [part] = listWritten({ host });
    if (!part || listed.some(({ file }) => file === part.file) || !/\bmem\b/.test(readUserFile(part.file) ?? ""))
      return false;
    return planChanges([["remove", part]], readReceipt()).length > 0;
  };
  const others = HOST_NAMES.filter((host) => host !== "t3code" && !installs.some((install) => install.host === host));
  return [...installs, ...others.filter((host) => unlessBroken(() => isFound(host))).map((host) => ({ host }))];
}

/** `sharers` are the hosts that stay, and need something that would otherwise go. */
export function planUninstall(hosts: HostName[], profile?: string): Plan & { sharers: HostName[] } {
  const receipt = readReceipt();
  const leaves = (install: Install): boolean =>
    hosts.includes(install.host) && (install.host !== "dsh" || !profile || install.profile === profile);
  const named = hosts.map((host): Install => ({ host, profile }));
  const parts = [...receipt.installs.filter(leaves), ...named].flatMap(listWritten);
  receipt.installs = receipt.installs.filter((install) => !leaves(install));

  const identify = ({ file, role }: Part): string => `${role} ${resolveLinks(file)}`;
  const staying = receipt.installs.flatMap((install) =>
    (unlessBroken(() => listWritten(install)) ?? []).map((part) => [identify(part), install.host] as const),
  );
  const users = new Map(staying);
  const sharers = [...new Set(parts.flatMap((part) => users.get(identify(part)) ?? []))];
  const unshared = parts.filter((part) => !users.has(identify(part)));
  return { ...makePlan(stepsTo("remove", unshared), receipt), sharers };
}
