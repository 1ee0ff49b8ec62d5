import { transcript } from "./transcript.ts";

/** Imports one session for each function, which writes it. Options are those of `transcript`, and `cwd`. */
export async function importSessions(box, ...writers) {
  const paths = writers.map((writer) => {
    const [write, { cwd = box.cwd, ...options } = {}] = [writer].flat();
    const log = transcript(cwd, options);
    write(log);
    return box.write(`transcripts/${log.sessionId}.jsonl`, log.text());
  });
  await box.ok(["import", ...paths]);
}

/** A session of one turn for each reply. */
export const replying =
  (...replies) =>
  (log) => {
    for (const [index, reply] of replies.entries()) log.prompt(`step ${index}`).reply(reply);
  };

/** The texts of the passages that a search finds, best first. */
export async function found(box, query, ...flags) {
  const { results } = JSON.parse(await box.ok(["search", "--json", "--kind", "passage", ...flags, "--", query]));
  return results.map(({ text }) => text);
}
