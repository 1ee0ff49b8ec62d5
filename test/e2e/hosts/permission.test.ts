/** A headless client cannot ask, so a call that needs permission is refused there. */
import { expect } from "bun:test";
import { installBox } from "../../support/installing.ts";
import { agent, CHOSEN, testWithClients } from "./agents.ts";

const NOTE = "Deploys need the VPN";

async function saves(host, tools, args) {
  const box = installBox();
  using client = await agent(host, box, { flags: ["--tools", tools], args });
  await client.turn("Hello", [{ remember: NOTE }]);
  return (await box.mem(["search", "VPN", "--kind", "observation"])).stdout.includes(NOTE);
}

/** Each client's arguments when it grants no MCP tool by itself, and whether it then refuses `remember`. */
const CLIENTS = {
  "claude-code": [["--permission-mode", "default", "-p"], true],
  codex: [["exec", "-s", "read-only"], false],
  gemini: [["-m", "gemini-2.5-flash", "--allowed-tools", "run_shell_command", "-p"], true],
  qwen: [["--auth-type", "openai", "--approval-mode", "default", "--allowed-tools", "run_shell_command", "-p"], true],
  kimi: [["-p"], false],
};

for (const [host, [args, refuses]] of Object.entries(CLIENTS).filter(([host]) => CHOSEN.includes(host))) {
  testWithClients(host)(`${host} calls remember unasked once the user has allowed it`, async () => {
    expect(await saves(host, "allow", args)).toBe(true);
    if (refuses) expect(await saves(host, "ask", args)).toBe(false);
  });
}
