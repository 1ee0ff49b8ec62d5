import type { Occasion } from "../core/host.ts";
import type { Audience, Injection } from "./audience.ts";

export async function recallInTime(
  _occasion: Extract<Occasion, { on: "prompt" | "failure" | "read" }>,
  _audience: Audience,
): Promise<Injection | undefined> {
  return undefined;
}
