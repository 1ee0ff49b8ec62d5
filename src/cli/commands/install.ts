import { command } from "../context.ts";

command("install [...hosts]", "Add mem to the agents on this machine, or to those named; run it again to upgrade")
  .flag("-y, --yes", "Do not ask. It allows mem's tools, and neither chooses a model nor imports")
  .option("--tools <allow|ask>", "Whether agents may call mem's tools without asking each time")
  .flag("--dry-run", "Show what would change")
  .option("--provider <name>", "The model observer to use")
  .repeatable("--ide <host>", "Another way to name a host")
  .option("--dsh-profile <name>", "For dsh: this profile only")
  .flag("--rules", "For windsurf, goose and roo-code: keep the briefing in a rules file of this project")
  .example("mem install", "mem install claude-code codex --dry-run")
  .action(async (flags, hosts: string[]) => (await import("../install.ts")).install(hosts, flags));
