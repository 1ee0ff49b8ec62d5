/** The data sets of the recall benchmark, each brought into a store by `mem import` and `mem drain`. */
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hashParts, oneLine } from "../../../src/core/text.ts";
import { listProjects } from "../../../src/projects/projects.ts";
import { openDatabase } from "../../../src/store/database.ts";
import { shared } from "../../support/needs.ts";
import { scratch } from "../../support/scratch.ts";
import { rowsOf } from "../../support/sessions.ts";
import { importRealSessions, modelSandbox } from "../stores.ts";

/** No fit and no choice of design has seen these projects. */
export const SET_ASIDE = ["cipher-box", "lightfast", "meow", "oh-my-posh", "session-bridge"];

/**
 * An answer quotes the sessions, which are not ours to publish. So `questions.jsonl` has only its first four characters,
 * its length and its CRC-32, with white space collapsed.
 */
export function referTo(answer) {
  const text = oneLine(answer);
  return [text.slice(0, 4), text.length, Bun.hash.crc32(text)];
}

/** `text` must be on one line. */
export function holdsAnswer(text, { answers }) {
  return answers.some(([start, length, crc]) => {
    for (let at = text.indexOf(start); at >= 0; at = text.indexOf(start, at + 1))
      if (Bun.hash.crc32(text.slice(at, at + length)) === crc) return true;
    return false;
  });
}

const readQuoting = (path, source) =>
  rowsOf(shared(path)).map((row) => ({ ...row, source, answers: row.answers.map(referTo) }));

/** The 187 sessions as plain files, in a folder for each host and project. */
export function unpackProjects() {
  const [from, to] = [shared("data/projects/sessions"), scratch()];
  for (const name of new Bun.Glob("*/*/*.jsonl.gz").scanSync(from)) {
    mkdirSync(join(to, name, ".."), { recursive: true });
    writeFileSync(join(to, name.slice(0, -3)), Bun.gunzipSync(readFileSync(join(from, name))));
  }
  return to;
}

async function importProjects(box) {
  const folder = unpackProjects();
  for (const host of readdirSync(folder))
    for (const project of readdirSync(join(folder, host)))
      await box.ok(["import", join(folder, host, project), "--project", project]);
  return [
    ...readQuoting("data/projects/questions.jsonl", "given"),
    ...rowsOf(join(import.meta.dir, "questions.jsonl")),
  ];
}

export async function importCoding(box) {
  await importRealSessions(box);
  return readQuoting("data/questions-dev.jsonl", "dev");
}

/** A chat as a Claude Code transcript. Its id hides the source's, which would give the evidence away. */
function writeChat(box, project, name, start, messages) {
  const sessionId = `${hashParts(name)}-${project}`;
  const rows = messages.map(({ role, content }, index) => ({
    type: role,
    sessionId,
    uuid: `${sessionId}-${index}`,
    cwd: `/chats/${project}`,
    timestamp: new Date(start + index * 1000).toISOString(),
    message: { role, content: [{ type: "text", text: content }] },
  }));
  box.write(`chats/${project}/${sessionId}.jsonl`, rows.map((row) => JSON.stringify(row)).join("\n"));
}

async function importChats(box) {
  for (const project of readdirSync(join(box.home, "chats")))
    await box.ok(["import", join(box.home, "chats", project), "--project", project]);
}

/** Questions have `evidence`: the starts of the ids of the sessions that answer them. */
async function importLocomo(box) {
  const questions = JSON.parse(readFileSync(shared("data/locomo-dev.json"), "utf8")).flatMap((sample) => {
    const { conversation, sample_id: project } = sample;
    const sessions = new Map();
    for (const name of Object.keys(conversation).filter((key) => /^session_\d+$/.test(key))) {
      const [clock, day] = conversation[`${name}_date_time`].split(" on ");
      const messages = conversation[name].map(({ speaker, text, blip_caption, dia_id }) => {
        sessions.set(dia_id, hashParts(name));
        const content = `${speaker}: ${text} ${blip_caption ?? ""}`;
        return { role: speaker === conversation.speaker_a ? "user" : "assistant", content };
      });
      writeChat(box, project, name, Date.parse(`${day} ${clock} UTC`), messages);
    }
    return sample.qa.map(({ question, evidence, category }) => ({
      project,
      question,
      category,
      evidence: (evidence.join(" ").match(/D\d+:\d+/g) ?? []).flatMap((id) => sessions.get(id) ?? []),
    }));
  });
  await importChats(box);
  return questions.filter(({ evidence }) => evidence.length > 0);
}

async function importLongMemEval(box) {
  const lines = Buffer.from(Bun.gunzipSync(readFileSync(shared("data/longmemeval-s-dev.jsonl.gz")))).toString();
  const questions = Bun.JSONL.parse(lines).map((row, number) => {
    const project = `haystack-${number}`;
    for (const [index, name] of row.haystack_session_ids.entries()) {
      const start = Date.parse(`${row.haystack_dates[index].replace(/\(\w+\) /, "")} UTC`);
      writeChat(box, project, name, start, row.haystack_sessions[index]);
    }
    return { project, question: row.question, evidence: row.answer_session_ids.map((name) => hashParts(name)) };
  });
  await importChats(box);
  return questions;
}

const IMPORTERS = {
  projects: importProjects,
  coding: importCoding,
  locomo: importLocomo,
  longMemEval: importLongMemEval,
};

/** A set's store and questions. With `MEM_BENCH_KEEP=FOLDER` they are made once and kept there. */
export async function openSet(name) {
  const path = join(process.env.MEM_BENCH_KEEP ?? scratch(), name);
  if (!existsSync(`${path}.json`)) {
    const box = await modelSandbox();
    const questions = await IMPORTERS[name](box);
    await box.settle();
    mkdirSync(join(path, ".."), { recursive: true });
    copyFileSync(join(box.data, "mem.db"), `${path}.db`);
    writeFileSync(`${path}.json`, JSON.stringify(questions));
  }
  const db = openDatabase(undefined, `${path}.db`);
  const ids = new Map(listProjects(db).map((project) => [project.name, project.id]));
  const questions = JSON.parse(readFileSync(`${path}.json`, "utf8"));
  return questions.map((asked) => ({ ...asked, set: name, db, projectId: ids.get(asked.project) }));
}
