import type { Occasion } from "../core/host.ts";
import type { Audience } from "./audience.ts";

/** The reason to deny a read with, or undefined to let it pass. */
export async function gateRead(
  _read: Extract<Occasion, { on: "read" }>,
  _audience: Audience,
): Promise<string | undefined> {
  return undefined;
}
