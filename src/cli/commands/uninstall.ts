import { command } from "../context.ts";

command("uninstall [...hosts]", "Take mem out of every agent, or of those named; the memories stay")
  .flag("-y, --yes", "Do not ask")
  .flag("--dry-run", "Show what would change")
  .repeatable("--ide <host>", "Another way to name a host")
  .option("--dsh-profile <name>", "For dsh: this profile only")
  .example("mem uninstall codex")
  .action(async (flags, hosts: string[]) => (await import("../install.ts")).uninstall(hosts, flags));
