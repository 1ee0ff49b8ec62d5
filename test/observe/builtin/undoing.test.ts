import { expect, test } from "bun:test";
import { edit, fail, notesOf, observed, prompt, reply, run, titles } from "./script.ts";

test("an undone turn is told as undone, and its commit is retired", () => {
  const before = [prompt("Add caching"), edit("cache.py"), run("git commit -am x", "[main 1a2b3c4] Add cache")];
  const notes = notesOf([prompt("undo that"), run("git reset --hard HEAD~1"), reply("Reverted.")], before);
  expect(notes.summary.completed).toContain("undone");
  expect(notes.resolved).toEqual(["commit:1a2b3c4"]);
});

test.each([
  [["git checkout app/user.rb"], 0],
  [["git restore ."], 0],
  [["git stash"], 0],
  [["git stash", "git stash pop"], 1],
  [["git checkout other.rb"], 1],
])("an edit followed by %j gives %d fixes", (between, count) => {
  const failure = fail("bundle exec rspec", "NoMethodError: undefined method `y' for User\n1 example, 1 failure");
  const pass = run("bundle exec rspec", "1 example, 0 failures");
  const events = [prompt("fix"), failure, edit("app/user.rb"), ...between.map((command) => run(command)), pass];
  expect(titles("fix", events)).toHaveLength(count);
});

test.each([
  ["It is still slow.", "The real cause is an N+1 query in `export_rows`.", true],
  ["Look again.", "I was wrong about the index.", true],
  ["Why does login fail?", "The real cause is a stale cookie in `auth.py`.", false],
])("after %j, %j retires the earlier cause: %p", (asked, said, retires) => {
  const before = [prompt("Why is the export slow?"), reply("The root cause is the missing index on orders.user_id.")];
  const { resolved } = notesOf([prompt(asked), reply(said)], before);
  expect(resolved.includes(observed("finding", before)[0].subject)).toBe(retires);
});

test.each([
  ["./mvnw -q test 2>&1 | tail -5", "[ERROR] Failed to execute goal org.apache.maven.plugins:maven-surefire-plugin"],
  ["./mvnw deploy -q; echo done", "[ERROR] Could not transfer artifact: 401 Unauthorized\ndone"],
  ["tox | tail -2", "py311: FAIL code 1\nevaluation failed :("],
  ["./mvnw test -DskipTests", "Tests are skipped."],
  ["cargo test --no-run", "Finished test profile"],
])("%s is not a command that works", (command, output) => {
  expect(titles("command", [prompt("go"), run(command, output)])).toEqual([]);
});
