/** Large stores of realistic text: the real sessions, copied with new ids, days and names, and imported as a user would. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { realSessions } from "../support/sessions.ts";
import { transcript } from "../support/transcript.ts";

const PROJECTS = 20;
/** A little more than the real sessions give, so that a round of importing does not overshoot. */
const MEMORIES_PER_EVENT = 2;
const SYLLABLES = "ba cor dex fi gon hul ka lim mo nar pel qui ros tam vex zu".split(" ");

/** Renames one long word in eight, the same way throughout a copy, so that the vocabulary grows as a real one does. */
function renamer(copy) {
  const suffix = [...copy.toString(16)].map((digit) => SYLLABLES[Number.parseInt(digit, 16)]).join("");
  return (text) =>
    copy === 0
      ? text
      : text.replace(/[A-Za-z]{6,}/g, (word) => (Bun.hash.xxHash32(word, copy) % 8 ? word : word + suffix));
}

function copyOf(drafts, cwd, copy, time) {
  const log = transcript(cwd, { time });
  const rename = renamer(copy);
  for (const { kind, text, call, cwd: was } of drafts) {
    const file_path = join(cwd, (call?.files[0] ?? "").replace(was, ""));
    const side = (sign) =>
      rename(
        call.input
          .split("\n")
          .filter((line) => line[0] === sign)
          .map((line) => line.slice(1))
          .join("\n"),
      );
    if (kind === "prompt") log.prompt(rename(text));
    else if (kind === "reply") log.reply(rename(text));
    else if (call?.action === "run") log.run(rename(call.input), rename(text), undefined, call.failed);
    else if (call?.action === "edit") log.tool("Edit", { file_path, old_string: side("-"), new_string: side("+") }, "");
    else if (call?.action === "read") log.tool("Read", { file_path }, "");
  }
  return log.text();
}

const parseCount = (box, root) =>
  box.sql("SELECT count(*) AS n FROM memories WHERE project_id = (SELECT id FROM projects WHERE root = ?)", root)[0].n;

/** Writes about `events` events as transcripts of the repository `root` into a folder, and returns the folder. */
export function writeTranscripts(box, root, events, cursor = { next: 0 }) {
  const sessions = realSessions();
  const folder = join(box.home, `transcripts-${cursor.next}`);
  for (let left = events; left > 0; cursor.next++) {
    const drafts = sessions[(cursor.next * 7) % sessions.length].drafts.slice(0, left);
    const time = Date.now() - 86_400_000 * (1 + ((cursor.next * 37) % 700));
    box.write(
      join(folder, `${cursor.next}.jsonl`),
      copyOf(drafts, root, Math.floor(cursor.next / sessions.length), time),
    );
    left -= drafts.length;
  }
  return folder;
}

/** The 20 repositories, `box.cwd` last. Each has a remote, by which a copy of the store knows it in another HOME. */
export function makeRepositories(box) {
  const remote = (name) => `https://example.com/acme/${name}.git`;
  const names = Array.from({ length: PROJECTS - 1 }, (_, at) => `project-${at + 1}`);
  return [...names, "shop"].map((name) => box.repo(name, remote(name)));
}

/** Fills the sandbox with at least this many memories, in 20 projects with half in `box.cwd`, and drains it. */
export async function syntheticStore(box, memories) {
  const cursor = { next: 0 };
  for (const root of makeRepositories(box)) {
    const wanted = root === box.cwd ? memories / 2 : memories / 2 / (PROJECTS - 1);
    for (let missing = wanted; missing > 0; missing = wanted - parseCount(box, root)) {
      const folder = writeTranscripts(box, root, Math.ceil(missing / MEMORIES_PER_EVENT) + 5, cursor);
      await box.ok(["import", folder]);
      rmSync(folder, { recursive: true });
    }
  }
  await box.settle();
}
