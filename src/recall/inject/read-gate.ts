/** The opt-in read gate. Whatever goes wrong, and whenever the denial cannot be recorded, the read passes. */
import { MemError } from "../../core/errors.ts";
import type { Occasion } from "../../hosts/host.ts";
import { log } from "../../log/log.ts";
import { isBusy } from "../../store/database.ts";
import type { Audience } from "./audience.ts";

/** The reason to deny a read with, or undefined to let it pass. */
export async function gateRead(
  read: Extract<Occasion, { on: "read" }>,
  audience: Audience,
): Promise<string | undefined> {
  if (!audience.settings.readGate || !read.whole) return undefined;
  try {
    return await (await import("./denial.ts")).denyOnce(read.file, audience);
  } catch (error) {
    log(error instanceof MemError || isBusy(error) ? "debug" : "warn", "read gate", error);
    return undefined;
  }
}
