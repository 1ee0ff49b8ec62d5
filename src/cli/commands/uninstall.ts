import { command } from "../context.ts";
import type { Flags } from "../install/install.ts";

command("uninstall [...hosts]", "Take mem out of every agent, or of those named; the memories stay")
  .option("-y, --yes", "Do not ask")
  .option("--dry-run", "Show what would change")
  .option("--ide <host>", "Another way to name a host")
  .option("--dsh-profile <name>", "For dsh: this profile only")
  .example("  $ mem uninstall codex")
  .action(async (hosts: string[], flags: Flags) => (await import("../install/install.ts")).uninstall(hosts, flags));
