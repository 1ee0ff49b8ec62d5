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
  ["./release", "RELEASE_NAME=Brave Blue Heron", "RELEASE_NAME=Brave Blue Heron"],
  ["./release", "Release name: Brave Heron", "Release name: Brave Heron"],
  ["./release", '{"buildId":"b-771","ok":true}', "buildId: b-771"],
  ["./release", '{\n  "port": 4173,\n  "ok": true\n}', "port: 4173"],
  ["cat build.txt", "BUILD_TAG=k7x2p9", "BUILD_TAG=k7x2p9"],
  ["cat VERSION", "1.4.2", "1.4.2"],
  ["./bump.sh", "version is now 1.2", "version is now 1.2"],
  ["./whoami.sh", "Name: heron", "Name: heron"],
  ["python3 solve.py", "X = 12", "X = 12"],
  ["python3 solve.py", "4821", "printed 4821"],
  ["./pick", "plum-otter", "printed plum-otter"],
  ["python3 train.py", "RESULT=0.93", "RESULT=0.93"],
  ["python3 train.py", "SEED=1234", "SEED=1234"],
  ["terraform output", 'bucket_name = "shop-assets-7"', 'bucket_name = "shop-assets-7"'],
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
  ["./check.sh", "RESULT=ok"],
  ["./check.sh", "done"],
  ["cat requirements.txt", "flask==3.0.1"],
  ["cat src/limits.py", "MAX = 12"],
  ["make all", "CFLAGS=-O2 ./configure --quiet x"],
  ["./lint-all.sh | wc -l", "12"],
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
  ["./deploy.sh staging", "./deploy.sh prod", false],
  ["./deploy.sh --env=a", "./deploy.sh --env=b", false],
  ["ENV=a ./deploy.sh", "ENV=b ./deploy.sh", false],
  ["./deploy-staging.sh", "./deploy-prod.sh", false],
  ["cd api && ./deploy.sh", "cd web && ./deploy.sh", false],
  ["npm run deploy -- eu", "npm run deploy -- us", false],
  ["./deploy.sh prod", "bash deploy.sh prod", true],
  ["./deploy.sh 1.2.0", "./deploy.sh 1.3.0", true],
])("what %s printed is replaced by what %s prints: %p", (older, newer, replaces) => {
  const [before, after] = [older, newer].map(
    (command) => observed("value", [run(command, "APP_URL=https://a.test")])[0],
  );
  expect(before.subject === after.subject).toBe(replaces);
});

test("only a command that the next agent could not guess is worth a line", () => {
  const briefed = (command) => observed("command", [run(command)])[0].weight >= 0.3;
  expect(["./y.sh", "npm install", "npm run dev", "make migrate"].map(briefed)).toEqual([false, false, true, true]);
});

test.each([
  ["cd /home/me/shop && npm test 2>&1 | tail -20", ["Tests run with `npm test`"]],
  ["cd web && pnpm build", ["Builds with `cd web && pnpm build`"]],
  ["cargo clippy && cargo test", ["Tests run with `cargo test`", "Checks run with `cargo clippy`"]],
  ["./gradlew test", ["Tests run with `./gradlew test`"]],
  ["make deploy ENV=staging", ["Release or deploy with `make deploy ENV=staging`"]],
  ["terraform apply", ["Release or deploy with `terraform apply`"]],
  ["terraform output; terraform plan; helm list; npm publish --dry-run", []],
  ["./deploy.sh test", ["Release or deploy with `./deploy.sh test`"]],
  ["docker build -t test .", ["Builds with `docker build -t test .`"]],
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
