import { command } from "../context.ts";
import { hook } from "../hook.ts";

command("hook <host> <event>", "What hosts run, with the event's payload on stdin. It always exits 0")
  .example("mem hook claude-code SessionStart | wc -c")
  .action((_flags, host: string, event: string) => hook(host, event));
