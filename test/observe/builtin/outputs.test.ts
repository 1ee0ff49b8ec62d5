import { expect, test } from "bun:test";
import { fail, notesOf, observed, prompt, reply, run, titles } from "./script.ts";

test.each([
  ["./build.sh", "compiling\nBUILD_TAG=k7x2p9\ndone", "BUILD_TAG=k7x2p9"],
  ["sh tag.sh && rm tag.sh", "BUILD_TAG=plum", "BUILD_TAG=plum"],
  ["cat tag.sh; bash tag.sh", 'echo "BUILD_TAG=$RANDOM"\nBUILD_TAG=4821', "BUILD_TAG=4821"],
  ["python3 release.py", "[release] RELEASE_ID=r-77 REGION=eu", "RELEASE_ID=r-77"],
  ["./provision", "export CLUSTER_ID=c-19af", "CLUSTER_ID=c-19af"],
  ["./build.sh", "Built BUILD_TAG=k7x2p9 in 3s", "BUILD_TAG=k7x2p9"],
  ["./tag", "Build tag: k7x2p9", "Build tag: k7x2p9"],
  ["echo PORT=3000", "PORT=3000", "PORT=3000"],
  ["npm run deploy", "Deployment ID: dpl_8f3a21", "Deployment ID: dpl_8f3a21"],
  ["./deploy.sh", "Deployed to https://shop-4f2.example.com", "https://shop-4f2.example.com"],
  ["npm run dev", "Server listening on port 4173", "port 4173"],
  ["./new-id.sh", "9f8e7d6c5b", "9f8e7d6c5b"],
  ['gh pr create --title "Add carts"', "https://example.com/pull/7", "Opened PR https://example.com/pull/7: Add carts"],
])("%s printing %j keeps the value", (command, output, value) => {
  const [first] = observed("value", [run(command, output)]);
  expect(first.title).toContain(value);
  expect(first.weight).toBeGreaterThan(0.35);
});

const dump = [..."ABCDEFGHIJ"].map((letter) => `VAR_${letter}=${letter}1`).join("\n");

test.each([
  ["cat Makefile", "CC=gcc"],
  ["env | grep LANG", "LANG=C"],
  ["./print-env.sh", dump],
  ["go test -v ./...", "--- PASS: TestV2Login (0.01s)\nSession: 2f9a8b7c"],
  ["make build", "Time: 3.2s\nRun with VERBOSE=1 to see more"],
  ["./x.sh; echo EXIT=$?", "EXIT=0"],
  ["./login.sh", "API_TOKEN=[redacted]"],
  ["mem search tag", "BUILD_TAG=k7x2p9"],
])("%s printing %j keeps nothing", (command, output) => {
  expect(titles("value", [run(command, output)])).toEqual([]);
});

test("a value that was asked for is picked out of a dump, and outweighs the rest of its turn", () => {
  const { observations } = notesOf([prompt("What is VAR_C?"), run("./build.sh", dump), reply("It is printed above.")]);
  expect(observations.sort((a, b) => b.weight - a.weight)[0].title).toBe("VAR_C=C1 (printed by `./build.sh`)");
});

test("a generic name is qualified by its command", () => {
  const subject = (command, output) => observed("value", [run(command, output)])[0].subject;
  expect(subject("./a.sh", "PORT=3000")).toBe(subject("./b.sh", "PORT=8080"));
  expect(subject("./a.sh", "ID=1")).toBe(subject("sh a.sh", "ID=2"));
  expect(subject("./a.sh", "ID=1")).not.toBe(subject("./b.sh", "ID=1"));
});

test.each([
  ["cd /home/me/shop && npm test 2>&1 | tail -20", ["Tests run with `npm test`"]],
  ["cd web && pnpm build", ["Builds with `cd web && pnpm build`"]],
  ["cargo clippy && cargo test", ["Tests run with `cargo test`", "Checks run with `cargo clippy`"]],
  ["./gradlew test", ["Tests run with `./gradlew test`"]],
  ["make deploy ENV=staging", ["Release or deploy with `make deploy ENV=staging`"]],
  ["python -m pytest", ["Tests run with `python -m pytest`"]],
  ["ls tests; git status; grep -r build .", []],
  ["npm install left-pad", []],
  ["npm test || true", []],
  ['python -c "import build"', []],
  ["cat > notes.txt <<'EOF'\nnpm test\nEOF", []],
  ['git commit -m "x; npm test"', []],
  ["bash /tmp/try.sh", []],
])("%j shows the commands %j", (command, expected) => {
  expect(titles("command", [run(command)])).toEqual(expected);
});

test("a command has its output, and a narrower run does not replace it", () => {
  const [whole, part] = observed("command", [
    run("pytest -q", "3 passed"),
    run("pytest t/a.py"),
    fail("make lint", ""),
  ]);
  expect(whole).toMatchObject({ subject: "command:pytest", facts: ["Output: 3 passed"] });
  expect(part.weight).toBeLessThan(whole.weight);
});

const commit = run("git commit -am 'Fix the cart'", "[main 1a2b3c4] Fix the cart\n 1 file changed");
const amend = run("git commit --amend --no-edit", "[main 5d6e7f8] Fix the cart");

test.each([
  [[commit], ["Committed 1a2b3c4: Fix the cart"]],
  [[commit, amend], ["Committed 5d6e7f8: Fix the cart"]],
  [
    [run("git commit -qm 'Fix the cart' && git log --oneline", "1a2b3c4 Fix the cart\n9999999 Start the shop")],
    ["Committed 1a2b3c4: Fix the cart"],
  ],
  [[run("git log --oneline", "1a2b3c4 Fix the cart"), reply("Committed as `1a2b3c4`.")], []],
])("commits come from git's own output (%#)", (events, expected) => {
  expect(titles("commit", events)).toEqual(expected);
});

test("amending retires the last turn's commit", () => {
  expect(notesOf([amend], [commit]).resolved).toContain("commit:1a2b3c4");
});
