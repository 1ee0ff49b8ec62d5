/** What reaches the model in the middle of a session, in each real client. docs/hosts.md states the same. */
import { expect } from "bun:test";
import { installBox } from "../../support/installing.ts";
import { connect } from "../../support/mcp.ts";
import { session } from "../../support/session.ts";
import { agent, CHOSEN, testWithClients } from "./agents.ts";

const ERROR = "Error: Cannot find module 'left-pad'";
const CLUES = { prompt: "eu-north-7", failure: "npm install left-pad", read: "whole cents" };

const FEWER = { codex: ["prompt", "failure"], kimi: ["prompt"], hermes: ["prompt"], openclaw: ["prompt"] };

async function seed(box) {
  box.write("shop/cart.ts", "export const total = 1;\n");
  box.write("shop/test.sh", `echo "${ERROR}"; sleep 0.2; exit 1\n`);
  await box.ok(["config", "set", "contextBudget", "0"]);
  await box.ok(["remember", `The staging warehouse cluster runs in ${CLUES.prompt}`]);
  await using mcp = await connect(box);
  await mcp.call("remember", { text: `Totals are ${CLUES.read}`, type: "decision", files: ["cart.ts"] });
  const earlier = session(box);
  await earlier.prompt("Make the tests pass");
  await earlier.fail("sh test.sh", ERROR);
  await earlier.run(CLUES.failure, "added 1 package");
  await earlier.run("sh test.sh", "1 passed");
  await earlier.stop();
  await box.ok(["drain"]);
}

for (const host of CHOSEN) {
  const expected = FEWER[host] ?? Object.keys(CLUES);
  testWithClients(host)(`${host}: memories arrive on ${expected.join(", ")}`, async () => {
    const box = installBox();
    using client = await agent(host, box);
    await seed(box);
    // Codex has no tool for reading.
    const read = host === "codex" ? [] : [{ read: `${box.cwd}/cart.ts` }];
    const requests = await client.turn("Where does the staging warehouse cluster run?", [
      { command: "sh test.sh" },
      ...read,
      { text: "Done." },
    ]);
    expect(Object.keys(CLUES).filter((on) => requests.at(-1).includes(CLUES[on]))).toEqual(expected);
    const calls = box.sql("SELECT call ->> 'action' AS action FROM events WHERE call NOTNULL ORDER BY id").slice(3);
    expect(calls.map(({ action }) => action)).toEqual(["run", ...read.map(() => "read")]);
  });
}
