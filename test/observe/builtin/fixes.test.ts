import { expect, test } from "bun:test";
import { errorLines, hasFailed } from "../../../src/observe/builtin/failure.ts";
import { edit, fail, observed, prompt, reply, run, titles } from "./script.ts";

const ERROR = "TypeError: total is not a function";
const failing = fail("npm test", `> shop@1.0.0 test\n${ERROR}\n    at cart.js:3:9\n1 failing`);
const patch = edit("src/cart.js", " const a = 1;\n-return total();\n+return total;");

test("a failure, an edit and a pass are a fix", () => {
  expect(observed("fix", [prompt("Fix the cart"), failing, patch, run("npm test", "3 passing")])).toMatchObject([
    {
      title: `\`npm test\` failed with "${ERROR}"; fixed by editing src/cart.js`,
      facts: ["Command: npm test", `Error: ${ERROR}`, "Edit: src/cart.js: - return total(); + return total;"],
      files: ["src/cart.js"],
      evidence: [4, 2, 3],
    },
  ]);
});

const missing = "ModuleNotFoundError: No module named 'yaml'";

test.each([
  [
    "a remedy command",
    [fail("pytest", missing), run("ls"), run("pip install pyyaml"), run("pytest -q")],
    "Ran: pip install pyyaml",
  ],
  [
    "another program",
    [fail("python a.py", "zsh: command not found: python"), run("python3 a.py")],
    "Ran: python3 a.py",
  ],
  ["another task", [fail("npm test", 'npm error Missing script: "test"'), run("make test")], "Ran: make test"],
  [
    "a folder",
    [fail("go test ./...", "error: cannot find main module"), run("cd src && go test ./...")],
    "Ran: cd src && go test ./...",
  ],
  [
    "the flag that git asked for, whatever was edited meanwhile",
    [
      fail(
        "git add . && git push",
        "fatal: The current branch x has no upstream branch.\n  git push --set-upstream origin x",
      ),
      edit("annotation.ex"),
      run("git push --set-upstream origin x"),
    ],
    "Ran: git push --set-upstream origin x",
  ],
  ["a remedy on the same line", [fail("pytest", missing), run("uv sync && pytest")], "Ran: uv sync"],
  ["another launcher", [fail("pytest", missing), run("uv run pytest")], "Ran: uv run pytest"],
  ["a variable", [failing, run("TZ=UTC npm test")], "Ran: TZ=UTC npm test"],
  [
    "a flag",
    [fail("npm install", "npm error ERESOLVE unable to resolve"), run("npm install --legacy-peer-deps")],
    "Ran: npm install --legacy-peer-deps",
  ],
  [
    "a rebase",
    [fail("git push", "error: the update was rejected"), run("git pull --rebase"), run("git push")],
    "Ran: git pull --rebase",
  ],
  ["the whole suite", [fail("pytest t/a.py::one", missing), edit("a.py"), run("pytest")], "Edit: a.py: - old + new"],
  [
    "a hidden exit code",
    [run("npm test | tail", ERROR), edit("a.js"), run("npm run test 2>&1 | tail -5", "3 passing")],
    "Edit: a.js: - old + new",
  ],
])("a fix by %s", (_, events, remedy) => {
  expect(observed("fix", events).map(({ facts }) => facts.slice(2))).toEqual([[remedy]]);
});

test.each([
  ["skipping a hook", [fail("git commit -m x", "error: lint found 2 problems"), run("git commit -m x --no-verify")]],
  ["switching hooks off", [fail("git commit -m x", "error: lint found 2 problems"), run("HUSKY=0 git commit -m x")]],
  ["skipping a test", [failing, edit("cart.test.js", "-test(adds)\n+test.skip(adds)"), run("npm test")]],
  [
    "silencing a linter",
    [fail("ruff check", "a.py:1:1: F401 unused"), edit("a.py", "+import os # noqa"), run("ruff check")],
  ],
  ["leaving tests out", [fail("pytest", missing), run("pytest --ignore=t/a.py")]],
  ["an unrelated command", [failing, run("pip install left-pad"), run("npm test")]],
  ["one of several unrelated edits", [failing, edit("a.js"), edit("b.js"), run("npm test")]],
  ["an edit that git discarded", [failing, patch, run("git checkout -- src/cart.js"), run("npm test")]],
  ["an edit after a refusal by the machine", [fail("npm test", "Error: listen EPERM"), patch, run("npm test")]],
  ["ls", [failing, run("ls", "src")]],
  ["an edit with no run", [failing, patch]],
  ["a pass with nothing changed", [failing, run("cat src/cart.js"), run("npm test")]],
  ["another command", [failing, patch, run("npm run lint")]],
  ["a part of the suite", [fail("pytest", missing), patch, run("pytest t/a.py")]],
  ["another package", [fail("cd a && npm test", ERROR), patch, run("cd b && npm test")]],
  ["a failure behind a pipe", [failing, patch, run("npm test | tail", "1 failing")]],
  ["a run in the background", [failing, patch, run("npm test", "", { failed: null })]],
  ["an edit that was refused", [failing, { ...patch, call: { ...patch.call, failed: true } }, run("npm test")]],
])("%s is no fix", (_, events) => {
  expect(titles("fix", events)).toEqual([]);
});

const RUNNERS = [
  [
    "dotnet test",
    "Failed!  - Failed:     1, Passed:     4, Skipped:     0, Total:     5",
    "Passed!  - Failed:     0, Passed:     5, Skipped:     0, Total:     5",
  ],
  ["vendor/bin/phpunit", "FAILURES!\nTests: 5, Assertions: 9, Failures: 1.", "OK (5 tests, 9 assertions)"],
  ["ctest", "50% tests passed, 1 tests failed out of 2", "100% tests passed, 0 tests failed out of 2"],
  ["mvn test", "[ERROR] Tests run: 3, Failures: 1, Errors: 0\n[INFO] BUILD FAILURE", "[INFO] BUILD SUCCESS"],
  ["./gradlew test", "3 tests completed, 1 failed\nBUILD FAILED in 2s", "BUILD SUCCESSFUL in 2s"],
  ["bundle exec rspec", "4 examples, 1 failure", "4 examples, 0 failures"],
  ["bin/rails test", "4 runs, 6 assertions, 0 failures, 1 errors", "4 runs, 6 assertions, 0 failures, 0 errors"],
  ["mix test", "4 tests, 1 failure", "4 tests, 0 failures"],
  ["swift test", "Executed 4 tests, with 1 failure (0 unexpected)", "Executed 4 tests, with 0 failures (0 unexpected)"],
  ["flutter test", "00:02 +3 -1: Some tests failed.", "00:02 +4: All tests passed!"],
  ["python -m unittest", "FAILED (failures=1)", "Ran 4 tests in 0.1s\n\nOK"],
  [
    "cargo test",
    "test result: FAILED. 1 passed; 1 failed\ntest result: ok. 2 passed; 0 failed",
    "test result: ok. 2 passed; 0 failed",
  ],
  ["go test ./...", "FAIL\tshop/cart\t0.1s\nok  \tshop/pay\t0.1s", "ok  \tshop/cart\t0.1s"],
  ["dotnet build", "Build FAILED.", "Build succeeded.\n    0 Error(s)"],
];

test.each(RUNNERS)("behind a pipe, %s is fixed only by its own word for success", (command, bad, good) => {
  const piped = (output) => run(`${command} 2>&1 | tail -5`, output);
  const fixesAfter = (output) => titles("fix", [fail(command, ERROR), patch, piped(output)]).length;
  expect([bad, good].map((output) => hasFailed(piped(output)))).toEqual([true, false]);
  expect([good, bad, "", "Done in 3s"].map(fixesAfter)).toEqual([1, 0, 0, 0]);
});

test.each([
  ["npm test; echo exit=$?", "exit=0", {}, 1],
  ["npm test; echo exit=$?", "exit=1", {}, 0],
  ['npm test > out.log 2>&1\necho "Exit code: $?"', "Exit code: 2", {}, 0],
  ["npm test | tail -1; echo $?", "0", {}, 0],
  ["npm test | tail -1 && echo OK", "OK", {}, 0],
  ["npm test || true", "", {}, 0],
  ["npm test &", "", {}, 0],
  ["npm test; git status", "clean", {}, 0],
  ["npm test && git status | head", "clean", {}, 1],
  ["set -o pipefail; npm test | tail -1", "", {}, 1],
  ["set +o pipefail; npm test | tail -1", "", {}, 0],
  ["npm test\n", "", {}, 1],
  ["npm test", "✓ adds\n✓ subtracts", { failed: null }, 0],
  ["npm test", "2 passed\n^C", { failed: null }, 0],
  ["npm test", "2 passed", { failed: null }, 1],
  ["npm test | tail", "0 passed", {}, 0],
])("%j printing %j with %j proves %d fixes", (command, output, rest, count) => {
  expect(titles("fix", [failing, patch, run(command, output, rest)])).toHaveLength(count);
});

test("prose mends only a failure that names it, and nothing mends an outage", () => {
  const after = (failure, file) => titles("fix", [failure, edit(file), run("npm test")]).length;
  expect(["README.md", "notes.txt", "requirements.txt"].map((file) => after(failing, file))).toEqual([0, 0, 1]);
  expect(after(fail("npm test", "README.md:3 error: broken link"), "README.md")).toBe(1);
  expect(after(fail("npm test", "Error: getaddrinfo EAI_AGAIN db"), "a.js")).toBe(0);
});

test("a failure in the turn before is fixed in this one", () => {
  expect(observed("fix", [failing], [patch, run("npm test")])).toMatchObject([{ evidence: [4, 1, 3] }]);
});

test("a command that passes outside the sandbox says so", () => {
  const denied = fail("gh auth status", "error: the token is invalid");
  expect(titles("fix", [denied, run("gh auth status", "", { escalated: true })])[0]).toEndWith(
    "it outside the sandbox",
  );
});

test("a failing check is open work until a check of its kind passes, or the work is committed", () => {
  const lint = fail("npm run lint", "src/a.js:1:1: no-undef x");
  expect(titles("todo", [patch, failing, reply("It still fails.")])).toEqual([
    `\`npm test\` failed when last run, with "${ERROR}"`,
  ]);
  expect(titles("todo", [lint], [run("npm test")])).toHaveLength(1);
  expect(titles("todo", [lint], [patch, run("npx eslint .")])).toEqual([]);
  expect(titles("todo", [lint], [run("git commit -am x")])).toEqual([]);
  expect(titles("todo", [lint, patch, reply("Mended.")])).toEqual([]);
});

test.each([
  ["Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'id'", "KeyError: 'id'"],
  [
    "npm error code 2\nsrc/a.ts(3,1): error TS2304: Cannot find name 'x'.",
    "src/a.ts(3,1): error TS2304: Cannot find name 'x'.",
  ],
  ["--- FAIL: TestA (0.00s)\n    a_test.go:9: got 1, want 2\nFAIL", "a_test.go:9: got 1, want 2"],
  [
    "error: could not compile `a`\n\u001b[31merror[E0382]\u001b[0m: use of moved value",
    "error[E0382]: use of moved value",
  ],
  ["✓ reports an error\nzsh: command not found: go", "zsh: command not found: go"],
  ["✓ reports an error\n3 passed", undefined],
])("the most telling line of %j", (output, line) => {
  expect(errorLines(output)[0]).toBe(line);
});

test.each([
  ["cargo test | tail", "test result: FAILED. 1 passed; 2 failed", false, true],
  ["cargo test | tail", "test result: ok. 3 passed; 0 failed", false, false],
  ["pytest | tail", "ValueError: logged on purpose\n=== 3 passed in 1s ===", false, false],
  ["npm test | tail", "Tests: 1 failed, 2 passed", false, true],
  ["go vet ./...", "a.go:1:2: undefined: x", null, true],
  ["npm test", ERROR, false, false],
  ["cat build.log | tail", ERROR, null, false],
  ["make", "", true, true],
])("%s printing %j, reported as %p, failed: %p", (command, output, failed, expected) => {
  expect(hasFailed(run(command, output, { failed }))).toBe(expected);
});
