/** Each real client, after `mem install`, against a scripted model. */
import { expect } from "bun:test";
import { rmSync } from "node:fs";
import { TRANSCRIPT_FORMATS } from "../../../src/hosts/transcripts/formats.ts";
import { installBox } from "../../support/installing.ts";
import { agent, CHOSEN, hostOf, testWithClients } from "./agents.ts";

const PROMPT = "Print the build tag, then run the checks";
const ASIDE = "I will start with the tag.";
const REPLY = "The checks fail.";
const SKILL_SHOWS = /Search and correct the memory|\bmem\/SKILL\.md/;
/** A tool's name, or the server's instructions where tools are deferred. */
const MCP_SHOWS = /mem[_-]+get_observations|Memory of earlier coding sessions in this project/;

/** A session in which a script prints a value that is nowhere else. */
async function learnTag(box, client) {
  const tag = crypto.randomUUID().slice(0, 13);
  const script = box.write("shop/tag.sh", `echo BUILD_TAG=${tag}; sleep 0.2\n`);
  await client.turn(PROMPT, [
    { text: ASIDE, command: "sh tag.sh" },
    { command: "sh -c 'echo FAIL cart; sleep 0.2; exit 3'" },
    { text: REPLY },
  ]);
  rmSync(script);
  return tag;
}

for (const name of CHOSEN) {
  const host = hostOf(name);
  testWithClients(name)(`${name}: a value printed in one session reaches the model in the next`, async () => {
    const box = installBox();
    using client = await agent(name, box);
    const tag = await learnTag(box, client);
    const [first] = await client.turn("Hello");
    expect(first).toContain(`BUILD_TAG=${tag}`);
    expect(first.split("[mem:end]")).toHaveLength(2);
    expect(SKILL_SHOWS.test(first)).toBe(true);
    // OpenClaw shows a server only through its tool search.
    expect(MCP_SHOWS.test(first)).toBe(host !== "openclaw");

    await box.ok(["drain"]);
    const journal = () =>
      box.sql(`SELECT host, kind, text, call ->> 'exitCode' AS code FROM whole_events e
      JOIN turns t ON t.id = e.turn_id JOIN sessions s ON s.id = t.session_id WHERE s.id = 1 ORDER BY e.time, e.id`);
    const events = journal();
    expect(events.filter(({ kind }) => kind !== "reply")).toMatchObject([
      { host, kind: "prompt", text: PROMPT },
      { kind: "tool", text: expect.stringContaining(tag) },
      { kind: "tool", text: expect.stringContaining("FAIL cart"), code: 3 },
    ]);
    const replies = events.filter(({ kind }) => kind === "reply").map(({ text }) => text);
    // Codex's mock says one thing at a time, and the hooks of the other two carry only the last.
    expect(replies.join("\n")).toBe(["codex", "hermes", "openclaw"].includes(host) ? REPLY : `${ASIDE}\n${REPLY}`);

    if (TRANSCRIPT_FORMATS.some((format) => format.host === host)) await box.ok(["import", host]);
    expect(journal()).toEqual(events);
    expect(box.sql("SELECT DISTINCT host FROM sessions")).toEqual([{ host }]);
  });
}

testWithClients("claude-code", "codex")("what Claude Code learned, Codex knows", async () => {
  const box = installBox();
  using claude = await agent("claude-code", box);
  using codex = await agent("codex", box);
  const tag = await learnTag(box, claude);
  expect((await codex.turn("Hello"))[0]).toContain(`BUILD_TAG=${tag}`);
});
