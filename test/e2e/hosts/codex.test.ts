import { expect } from "bun:test";
import { installBox } from "../../support/installing.ts";
import { agent, testWithClients } from "./agents.ts";

const test = testWithClients("codex");

const checkOf = async (box) =>
  JSON.parse((await box.mem(["doctor", "--json"])).stdout).checks.find(({ name }) => name === "codex");

test("hooks wait for the user's trust, and doctor agrees with Codex about it", async () => {
  const box = installBox();
  const theirs = { hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] } };
  box.write(".codex/hooks.json", JSON.stringify(theirs));
  using codex = await agent("codex", box, { approve: false });
  await codex.turn("Hello");
  expect(box.sql("SELECT 1 FROM sessions")).toEqual([]);
  expect(await checkOf(box)).toMatchObject({ status: "fail", detail: expect.stringContaining("Hooks need review") });

  await codex.approve();
  expect(await box.ok(["install", "codex"])).not.toContain("trust");
  await codex.turn("Hello");
  expect(await checkOf(box)).toMatchObject({ status: "ok", detail: expect.stringContaining("last fired") });

  box.write(".codex/config.toml", box.read(".codex/config.toml").replaceAll("sha256:", "sha256:0"));
  expect((await checkOf(box)).status).toBe("fail");
});

test("a patch is stored as an edit", async () => {
  const box = installBox();
  box.write("shop/cart.ts", "a - b\n");
  using codex = await agent("codex", box);
  await codex.turn("Fix it", [
    { patch: "*** Begin Patch\n*** Update File: cart.ts\n@@\n-a - b\n+a + b\n*** End Patch\n" },
  ]);
  const [{ call }] = box.sql("SELECT call FROM events WHERE kind = 'tool'");
  expect(JSON.parse(call)).toMatchObject({
    action: "edit",
    files: ["cart.ts"],
    input: expect.stringContaining("+a + b"),
  });
});
