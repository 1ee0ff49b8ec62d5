import { expect } from "bun:test";
import { installBox } from "../../support/installing.ts";
import { agent, testWithClients } from "./agents.ts";

const PLAN = "1. Make `fetch_prices` async\n2. Await it in the cart\n3. Drop the thread pool";

testWithClients("claude-code", "codex")("a handoff from Claude Code reaches Codex", async () => {
  const box = installBox();
  using claude = await agent("claude-code", box);
  using codex = await agent("codex", box);
  await claude.turn("Make the price lookups async", [
    { text: PLAN, command: "sh -c 'echo \"TypeError: a coroutine is not iterable\"; exit 1' && pytest" },
    { text: "The first step is done." },
  ]);
  const requests = await codex.turn("Pick up where it left off", [
    { command: "~/.local/bin/mem handoff" },
    { text: "On it." },
  ]);
  expect(requests[0]).toContain("Make the price lookups async");
  expect(requests.at(-1)).toMatch(/Handoff from session.*claude-code.*Drop the thread pool.*The first step is done/s);
});
