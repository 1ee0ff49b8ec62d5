import { expect, test } from "bun:test";
import { dirname } from "node:path";
import fc from "fast-check";
import { withoutOwnOutput } from "../../src/capture/own-output.ts";
import { connect } from "../support/mcp.ts";
import { MEM, sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const call = (tool, action, input) => ({ tool, action, input, files: [], failed: false });
const ran = (command, output = "output") => withoutOwnOutput(call("Bash", "run", command), output);

test.each([
  "mem search cart",
  "timeout 5 mem show 12",
  "timeout -k 1 5s mem show 12 2>&1 | head -40",
  'X=y Z="a b" mem search cart',
  "env -i HOME=/h mem recap",
  'mem retire 12 --reason "the port moved"',
  "npx mem search cart",
  "npx -y mem@0.1.0 search cart",
  "pnpm exec mem timeline 3",
  '"$HOME/my tools/mem" search "a; b"',
  String.raw`C:\Users\dev\.local\bin\mem.exe search cart`,
  "cd shop && mem search cart || true",
  "(cd shop; mem search cart --json) ",
  "mem search cart --json | jq .results",
  "mem search cart |\n  head",
  "mem search a; echo ---; mem search b",
  'for id in 1 2; do mem show "$id"; done',
  "echo 1 2 | xargs -n1 mem show",
  'echo "Deploys need the VPN" | mem remember',
  "mem remember <<'EOF'\nDeploys don't work; use the VPN\nEOF",
  "bash -lc 'mem search cart'",
  "# what's known?\nmem search cart",
])("%j is not recorded", (command) => expect(ran(command)).toBeUndefined());

test.each([
  "mem doctor",
  "free -h | grep mem",
  'git commit -m "Fix it; mem search was slow"',
  "grep -rn 'mem search' docs",
  "echo mem search",
  "cat > NOTES.md <<EOF\nmem search cart\nEOF",
  "./mem-search cart",
  "pmem show",
  "mem search-index",
])("%j is recorded as it is", (command) =>
  expect(ran(command)).toEqual({ call: call("Bash", "run", command), text: "output" }),
);

test("beside another command, only that command's output is kept", async () => {
  const box = sandbox({ PATH: `${dirname(MEM)}:${process.env.PATH}` });
  await box.ok(["remember", "Deploys need the VPN\n\nAsk for a VPN account"]);
  await box.ok(["remember", "The VPN drops at night"]);
  box.write("shop/build.sh", "echo '#7 0.31 compiling'; echo '  BUILD_TAG=4471'");
  const lines = ["search VPN", "search VPN --limit 1", "search VPN | head -1", "show 1 2", "timeline 1", "briefing"];
  const changes = ['remember "The VPN needs a token"', "export > all.jsonl", "forget 2 --yes"];
  for (const line of [...lines, ...changes]) {
    const command = `mem ${line}; sh build.sh`;
    const { stdout } = Bun.spawnSync(["sh", "-c", command], { cwd: box.cwd, env: box.env });
    await session(box).run(command, stdout.toString());
    const [{ input, text }] = box.sql(
      "SELECT call ->> 'input' AS input, text FROM whole_events ORDER BY id DESC LIMIT 1",
    );
    expect([line, text.trim()]).toEqual([line, "#7 0.31 compiling\n  BUILD_TAG=4471"]);
    expect(input).toMatch(new RegExp(`^mem ${line.split(" ")[0]}( \\| head -1)?; sh build.sh$`));
  }
});

test.each(["mem recap", "mem search a --json", "mem show 1 | tail -3", "mem search a | cut -c9-"])(
  "what %j prints cannot be told from the rest, so only the command is kept",
  (own) => expect(ran(`${own}; make`)).toMatchObject({ call: { input: expect.stringContaining("make") }, text: "" }),
);

test("each of mem's tools is known under each host's name for it, and no other server's", async () => {
  await using mcp = await connect(sandbox());
  const { tools } = await mcp.client.listTools();
  const kept = (names) => names.filter((name) => withoutOwnOutput(call(name, "other", "{}"), "text"));
  const prefixes = ["mcp__mem__", "mcp__plugin_mem_mem__", "mcp_mem_", "mcp__mem_", "mem-", "mem_", "mem__"];
  expect(kept(prefixes.flatMap((prefix) => tools.map(({ name }) => prefix + name)))).toEqual([]);
  const others = ["mcp__mem-cache__get", "mcp__mem_cache__search", "mem-cache-get", "mcp__memory__search", "mem_usage"];
  expect(kept(others)).toEqual(others);
});

test("a command without mem is never changed, and one before or after it is never lost", () => {
  const piece = fc.constantFrom("ls", " ", ";", "|", "&&", "\n", '"a;b"', "'c'", "$(d)", ">f", "mem", "x=1");
  const line = fc.array(piece, { maxLength: 12 }).map((pieces) => pieces.join(""));
  fc.assert(
    fc.property(line, (rest) => {
      expect(ran(rest).call.input).toBe(rest);
      expect(ran(`make; mem search a; ${rest}`).call.input).toBe(`make; mem search; ${rest}`);
    }),
    { seed: 1 },
  );
});
