/** The recall benchmark's data sets, each brought into a sandbox by `mem import` and `mem drain`. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { digestOf } from "../../src/core/text.ts";
import { shared } from "../support/needs.ts";
import { rowsOf } from "../support/sessions.ts";
import { importRealSessions } from "./stores.ts";

export async function importCoding(box) {
  await importRealSessions(box);
  return rowsOf(shared("data/questions-dev.jsonl"));
}

/** A chat as a Claude Code transcript. Its id hides the source's, which would give the evidence away. */
function writeChat(box, project, name, start, messages) {
  const sessionId = `${digestOf(name)}-${project}`;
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
  await box.ok(["drain"]);
}

/** Questions have `evidence`: the starts of the ids of the sessions that answer them. */
export async function importLocomo(box) {
  const questions = JSON.parse(readFileSync(shared("data/locomo-dev.json"), "utf8")).flatMap((sample) => {
    const { conversation, sample_id: project } = sample;
    const sessions = new Map();
    for (const name of Object.keys(conversation).filter((key) => /^session_\d+$/.test(key))) {
      const [clock, day] = conversation[`${name}_date_time`].split(" on ");
      const messages = conversation[name].map(({ speaker, text, blip_caption, dia_id }) => {
        sessions.set(dia_id, digestOf(name));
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

export async function importLongMemEval(box) {
  const lines = Buffer.from(Bun.gunzipSync(readFileSync(shared("data/longmemeval-s-dev.jsonl.gz")))).toString();
  const questions = Bun.JSONL.parse(lines).map((row, number) => {
    const project = `haystack-${number}`;
    for (const [index, name] of row.haystack_session_ids.entries()) {
      const start = Date.parse(`${row.haystack_dates[index].replace(/\(\w+\) /, "")} UTC`);
      writeChat(box, project, name, start, row.haystack_sessions[index]);
    }
    return { project, question: row.question, evidence: row.answer_session_ids.map((name) => digestOf(name)) };
  });
  await importChats(box);
  return questions;
}
