/** Installing into hosts and leaving them. A plan changes nothing until it is carried out. */
import { existsSync } from "node:fs";
import { behindLinks, readUserFile } from "../core/user-files.ts";
import { grokAgents } from "../hosts/grok-bot.ts";
import { HOST_NAMES, type HostName } from "../hosts/hosts.ts";
import { applyChanges, type Change, changesFor } from "./changes.ts";
import type { Part } from "./parts.ts";
import { type Install, type Receipt, readReceipt, saveReceipt } from "./receipt.ts";
import { rulesFileOf } from "./rules-files.ts";
import { SETUPS } from "./setups.ts";

export interface Plan {
  changes: Change[];
  carryOut(): void;
}

const isSame = (a: Install, b: Install): boolean => a.host === b.host && a.profile === b.profile && a.rules === b.rules;

export function detectHosts(): HostName[] {
  return HOST_NAMES.filter((host) => {
    const { sign, command } = SETUPS[host];
    return existsSync(sign() ?? "") || (command !== undefined && Bun.which(command) !== null);
  });
}

export function partsOf(install: Install, executable: string): Part[] {
  const rules = rulesFileOf(install);
  return [
    ...SETUPS[install.host].parts({ ...install, executable }),
    ...(rules ? [{ ...rules, role: "rules" as const }] : []),
  ];
}

function planOf(changes: Change[], receipt: Receipt): Plan {
  return {
    changes,
    carryOut() {
      applyChanges(changes, receipt);
      saveReceipt(receipt);
    },
  };
}

export function planInstall(installs: Install[], executable: string): Plan {
  const receipt = readReceipt();
  receipt.installs = [
    ...receipt.installs.filter((old) => !installs.some((install) => isSame(install, old))),
    ...installs,
  ];
  const parts = installs.flatMap((install) => partsOf(install, executable));
  return planOf(changesFor(parts, "add", receipt), receipt);
}

/** Uninstalling finds entries by what they run, so any path will do. */
const ANY_EXECUTABLE = "mem";

function writtenFor(install: Install): Part[] {
  const agents = install.host === "grok-bot" ? grokAgents(install.root) : [];
  const memories = agents.map(({ memoryFile }): Part => ({ file: memoryFile, role: "rules", preface: "" }));
  return [...partsOf(install, ANY_EXECUTABLE), ...memories];
}

/** What the receipt lists, and the hosts whose own hooks or server are there all the same. */
export function currentInstalls(): Install[] {
  const { installs } = readReceipt();
  const listed = installs.flatMap((install) => safely(() => writtenFor(install)) ?? []);
  const isFound = (host: HostName): boolean => {
    // The first part is the host's alone; later ones may be shared.
    const [part] = writtenFor({ host });
    if (!part || listed.some(({ file }) => file === part.file) || !/\bmem\b/.test(readUserFile(part.file) ?? ""))
      return false;
    return changesFor([part], "remove", readReceipt()).length > 0;
  };
  const others = HOST_NAMES.filter((host) => host !== "t3code" && !installs.some((install) => install.host === host));
  return [...installs, ...others.filter((host) => safely(() => isFound(host))).map((host) => ({ host }))];
}

/** A broken file of a host that nobody asked about must not stand in the way. */
function safely<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export interface UninstallPlan extends Plan {
  /** The hosts that stay, and need something that would otherwise go. */
  sharers: HostName[];
}

export function planUninstall(hosts: HostName[], profile?: string): UninstallPlan {
  const receipt = readReceipt();
  const leaves = (install: Install): boolean =>
    hosts.includes(install.host) && (install.host !== "dsh" || !profile || install.profile === profile);
  const named = hosts.map((host): Install => ({ host, profile }));
  const parts = [...receipt.installs.filter(leaves), ...named].flatMap(writtenFor);
  receipt.installs = receipt.installs.filter((install) => !leaves(install));

  const nameOf = ({ file, role }: Part): string => `${role} ${behindLinks(file)}`;
  const staying = receipt.installs.flatMap((install) =>
    (safely(() => writtenFor(install)) ?? []).map((part) => [nameOf(part), install.host] as const),
  );
  const users = new Map(staying);
  const sharers = [...new Set(parts.flatMap((part) => users.get(nameOf(part)) ?? []))];
  const unshared = parts.filter((part) => !users.has(nameOf(part)));
  return { ...planOf(changesFor(unshared, "remove", receipt), receipt), sharers };
}
