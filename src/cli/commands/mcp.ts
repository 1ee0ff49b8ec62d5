import { command } from "../context.ts";

command("mcp", "Serve the memory and code tools to an agent, over MCP on stdin and stdout")
  .example("claude mcp add --scope user mem -- mem mcp")
  .action(async () => (await import("../../mcp/server.ts")).serve());
