import { UsageError } from "../core/errors.ts";
import type { Host } from "../core/host.ts";
import { hostOf, type Wire } from "./wire/wire.ts";

/** A hook loads only the host that called it. */
const WIRES: Record<string, () => Promise<{ default: Wire }>> = {
  "claude-code": () => import("./wire/claude-code.ts"),
};

/** The names that `mem hook` takes. */
export const HOST_NAMES: string[] = Object.keys(WIRES);

export async function loadHost(name: string): Promise<Host> {
  const load = Object.hasOwn(WIRES, name) ? WIRES[name] : undefined;
  if (!load) throw new UsageError(`Unknown host "${name}". The hosts are: ${HOST_NAMES.join(", ")}.`);
  return hostOf(name, (await load()).default);
}
