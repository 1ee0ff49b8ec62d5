import type { CAC } from "cac";
import { hook } from "../hook.ts";

export default function register(cli: CAC): void {
  cli
    .command("hook <host> <event>", "What hosts run, with the event's payload on stdin. It always exits 0")
    .example("  $ mem hook claude-code SessionStart | wc -c")
    .action(hook);
}
