import { expect, test } from "bun:test";
import fc from "fast-check";
import { parseShell } from "../../../src/core/shell.ts";
import { edit, fail, observed, play, reply, run, titles } from "./script.ts";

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
  ["./release", '{\n  "port": 4173,\n  "ok": true\n}', "port: 4173"],
  ["./new-id.sh", "9f8e7d6c5b", "9f8e7d6c5b"],
  ['gh pr create --title "Add carts"', "https://example.com/pull/7", "https://example.com/pull/7: Add carts"],
])("%s printing %j keeps the value", (command, output, value) => {
  const [first] = observed("value", [run(command, output)]);
  expect(first.title).toContain(value);
  expect(first.weight).toBeGreaterThan(0.5);
});

test.each([
  ["cat Makefile", "CC=gcc"],
  ["env | grep LANG", "LANG=C"],
  ["./print-env.sh", [..."ABCDEFGHIJ"].map((letter) => `VAR_${letter}=${letter}1`).join("\n")],
  ["go test -v ./...", "--- PASS: TestV2Login (0.01s)\nSession: 2f9a8b7c"],
  ["make build", "Time: 3.2s\nRun with VERBOSE=1 to see more"],
  ["npm run build", "CLI Target: es2022\nPlease report incorrect results: https://example.com/issues"],
  ["./x.sh; echo EXIT=$?", "EXIT=0"],
  ["./start.sh", "N1_PID=30197"],
  ["./login.sh", "API_TOKEN=[redacted]"],
  ["./check.sh", "RESULT=ok"],
  ["make all", "CFLAGS=-O2 ./configure --quiet x"],
  ["./lint-all.sh | wc -l", "12"],
])("%s printing %j keeps nothing", (command, output) => {
  expect(titles("value", [run(command, output)])).toEqual([]);
});

test("a value that no script announced is kept once someone uses it", () => {
  const shown = run("cat build.txt", "BUILD_TAG=k7x2p9");
  expect(titles("value", [shown])).toEqual([]);
  expect(titles("value", [shown, reply("The tag is k7x2p9.")])).toHaveLength(1);
  expect(titles("value", [shown, run("./promote k7x2p9")])).toHaveLength(1);
});

test("a value ends when an edit changes it", () => {
  const printed = [run("./serve", "PORT=3000")];
  expect(titles("value", printed, [edit("serve", "-PORT=3000\n+PORT=8080")])).toEqual([]);
  expect(titles("value", printed, [edit("serve", "-sleep 1\n+sleep 2")])).toHaveLength(1);
});

test.each([
  ["./deploy.sh staging", "./deploy.sh prod", 2],
  ["ENV=a ./deploy.sh", "ENV=b ./deploy.sh", 2],
  ["./deploy-staging.sh", "./deploy-prod.sh", 2],
  ["cd api && ./deploy.sh", "cd web && ./deploy.sh", 2],
  ["./deploy.sh prod", "bash deploy.sh prod", 1],
  ["./deploy.sh 1.2.0", "./deploy.sh 1.3.0", 1],
  ["./a.sh", "./b.sh", 1],
])("%s and then %s leave %d values of one name", (older, newer, count) => {
  expect(titles("value", [run(older, "APP_URL=https://a.test")], [run(newer, "APP_URL=https://b.test")])).toHaveLength(
    count,
  );
});

test.each([
  ["cd /shop && npm test", ["Tests run with `npm test`"]],
  ["cd /shop/src && go test ./...", ["Tests run with `cd src && go test ./...`"]],
  ["cd web && pnpm build", ["Builds with `cd web && pnpm build`"]],
  [
    "cargo clippy -- -D warnings && cargo test -q",
    ["Lint with `cargo clippy -- -D warnings`", "Tests run with `cargo test`"],
  ],
  ["./gradlew test", ["Tests run with `./gradlew test`"]],
  ["make deploy ENV=staging", ["Release or deploy with `make deploy ENV=staging`"]],
  ["./deploy.sh test", ["Release or deploy with `./deploy.sh test`"]],
  ["python -m pytest", ["Tests run with `python -m pytest`"]],
  ["docker rm e2e-lead-test", []],
  ["if [ -f ready ]; then make deploy; fi", []],
  ["cd /other && npm test", []],
  ["cd ../other && npm test", []],
  ["npx prettier --check src/a.ts", []],
  ["npx eslint src/a.ts", []],
  ["pytest t/a.py", []],
  ["pnpm --filter nothing test", []],
  ["npm publish --dry-run", []],
  ["ls tests; git status; grep -r build .", []],
  ["npm test || true", []],
  ["npm test | tail", []],
  ["cat > notes.txt <<'EOF'\nnpm test\nEOF", []],
  ['git commit -m "x; npm test"', []],
  ["bash /tmp/test.sh", []],
])("%j shows the commands %j", (command, expected) => {
  expect(titles("command", [run(command)])).toEqual(expected);
});

test("a command has the folder that the shell was in", () => {
  expect(titles("command", [run("go vet ./...", "", { folder: "src" })])).toEqual([
    "Lint with `cd src && go vet ./...`",
  ]);
});

test("a command outlasts a failing test, but not its script", () => {
  const works = [run("npm test")];
  expect(titles("command", works, [fail("npm test", "1 failing")])).toHaveLength(1);
  expect(titles("command", works, [fail("npm test", 'npm error Missing script: "test"')])).toEqual([]);
  expect(
    titles("command", [run("./test.sh")], [fail("./test.sh", "bash: ./test.sh: No such file or directory")]),
  ).toEqual([]);
});

const commit = run("git commit -am 'Fix the cart'", "[main 1a2b3c4] Fix the cart\n 1 file changed");
const amend = run("git commit --amend --no-edit", "[main 5d6e7f8] Fix the cart");
const quiet = run("git commit -qm 'Fix the cart' && git log --oneline", "1a2b3c4 Fix the cart\n9999999 Start the shop");

test.each([
  [[[commit]], ["1a2b3c4"]],
  [[[commit, amend]], ["5d6e7f8"]],
  [[[commit], [reply("Hello")], [amend]], ["5d6e7f8"]],
  [[[commit], [run("git reset --soft HEAD~1")]], []],
  [[[commit], [run("git reset --soft HEAD^^")]], []],
  [[[commit], [run("git reset --soft HEAD~10")]], []],
  [[[{ ...commit, call: { ...commit.call, input: "cd /tmp && git -C other commit -am 'Fix the cart'" } }]], []],
  [[[quiet]], ["1a2b3c4"]],
  [[[run("git log --oneline", "1a2b3c4 Fix the cart"), reply("Committed as `1a2b3c4`.")]], []],
])("commits come from git's own output (%#)", (turns, hashes) => {
  expect(observed("commit", ...turns).map(({ fields }) => fields.hash)).toEqual(hashes);
});

test("a pull request is open until it is merged", () => {
  const opened = [run("gh pr create -t 'Add carts'", "https://example.com/pull/7")];
  expect(
    ["gh pr merge 8", "gh pr merge 7", "gh pr merge --squash"].map(
      (line) => titles("value", opened, [run(line)]).length,
    ),
  ).toEqual([1, 0, 0]);
});

test("any command line and output can be observed", () => {
  const piece = fc.constantFrom(
    ..."npm test git commit checkout cd $( ) ( ' \" && || | ; \n <<EOF > if then fi X=1 é ` {".split(" "),
  );
  const line = fc.array(piece).map((pieces) => pieces.join(" "));
  const property = fc.property(line, fc.string(), (command, output) => {
    for (const { words, wordEnds } of parseShell(command)) expect(wordEnds).toHaveLength(words.length);
    for (const { title } of play([fail(command, output), edit("a.js"), run(command, output), reply(output)]).facts)
      expect(title).not.toContain("\n");
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
