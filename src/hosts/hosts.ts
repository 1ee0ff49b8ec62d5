import { UsageError } from "../core/errors.ts";
import type { Host } from "./host.ts";
import { createHost, type Wire } from "./wire/wire.ts";

const generic = (): Promise<{ default: Wire }> => import("./wire/generic.ts");

/** A hook loads only the host that called it. A host with no hooks of its own takes events in the neutral format. */
const WIRES = {
  "claude-code": () => import("./wire/claude-code.ts"),
  codex: () => import("./wire/codex.ts"),
  gemini: () => import("./wire/gemini.ts"),
  qwen: () => import("./wire/qwen.ts"),
  kimi: () => import("./wire/kimi.ts"),
  copilot: () => import("./wire/copilot.ts"),
  cursor: () => import("./wire/cursor.ts"),
  devin: () => import("./wire/devin.ts"),
  antigravity: () => import("./wire/antigravity.ts"),
  hermes: () => import("./wire/hermes.ts"),
  dsh: generic,
  opencode: generic,
  pi: generic,
  omp: generic,
  openclaw: generic,
  windsurf: () => import("./wire/windsurf.ts"),
  goose: () => import("./wire/goose.ts"),
  t3code: generic,
  warp: generic,
  "roo-code": generic,
  "grok-bot": generic,
} satisfies Record<string, typeof generic>;

export type HostName = keyof typeof WIRES;

/** The names that `mem install` takes. `mem hook` takes `generic` as well. */
export const HOST_NAMES = Object.keys(WIRES) as HostName[];

export function requireHost(name: string): HostName {
  const known = HOST_NAMES.find((host) => host === name);
  if (!known) throw new UsageError(`unknown host "${name}". The hosts are: ${HOST_NAMES.join(", ")}`);
  return known;
}

export async function loadHost(name: string): Promise<Host> {
  const load = name === "generic" ? generic : WIRES[requireHost(name)];
  const host = createHost(name, (await load()).default);
  return name === "claude-code" ? (await import("./wire/other-hosts.ts")).routeByRealHost(host) : host;
}
