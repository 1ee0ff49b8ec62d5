/** What someone stated in a form that leaves no doubt about what it is. It is quoted, never interpreted. */
import { readAnswers } from "../../core/event.ts";
import { fieldsOf } from "../../core/facts.ts";
import type { Findings, Memory, Observation } from "../../core/memory.ts";
import { clip } from "../../core/text.ts";
import { keyWords } from "../../recall/rule-words.ts";
import { splitSentences } from "./prose.ts";
import { fingerprint, fingerprintResult } from "./reverts.ts";
import { type Change, callsOf, changedFiles, type Past, readChanges, type Scene } from "./scene.ts";
import { baseName } from "./steps.ts";
import { makeFact } from "./wording.ts";

const STATEMENT_CHARS = 300;
const MAX_FILES = 5;

const CHOICE =
  /^(?:(?:I|We) )?(?:chose|went with|opted|decided|picked|used|switched)\b(?=.*\b(?:over|instead of|rather than|because|since)\b)|^Decision: /i;
const CAUSE = /^(?:the )?(?:root )?cause(?: was| is|:)(?: that)? +|^根本原因[：:是] ?/i;

const topic = (text: string): string => keyWords(text).join(" ").slice(0, 200);

/** The user's answers to questions that the agent put through its host. */
export function findAnswers({ events }: Scene): Observation[] {
  return events.flatMap((event) =>
    readAnswers(event).flatMap(({ question, answer }) => {
      const choice = clip(answer.replace(/ \(Recommended\)$/, ""), STATEMENT_CHARS / 2);
      const particulars = {
        evidence: [event.id],
        weight: 0.34,
        subject: `decision:${topic(question)}`,
        provenance: "user" as const,
      };
      return choice && !choice.includes("?") ? makeFact("decision", { choice, question }, particulars) : [];
    }),
  );
}

/** The notes that an agent wrote into its host's own memory, which other hosts do not read. */
export function findNotes({ events }: Scene): Observation[] {
  const changes = callsOf(events, "edit").flatMap((edit) =>
    edit.call.failed || !edit.call.files[0]?.includes("/memory/") ? [] : readChanges(edit, 0),
  );
  return changes.flatMap(({ id, file, added }) => {
    const field = (name: string): string | undefined =>
      added.find((line) => line.startsWith(`${name}: `))?.slice(name.length + 2);
    const description = field("description");
    // A note on the state of the project ages quickly, and one on how to work does not.
    const weight = field("type") === "project" ? 0.34 : 0.58;
    return description && field("type")
      ? makeFact(
          "note",
          { description },
          { evidence: [id], weight, subject: `note:${baseName(file)}`, provenance: "agent" },
        )
      : [];
  });
}

/** The changes that a sentence is about: those of the files it names or with the code it names, or else all. */
function findTied(sentence: string, changes: Change[]): Change[] {
  const names = sentence.match(/(?<=`)[^`\s]{3,}(?=`)/g) ?? [];
  const named = changes.filter(
    ({ file, added }) =>
      sentence.includes(baseName(file)) || names.some((name) => added.some((line) => line.includes(name))),
  );
  return named.length > 0 ? named : changes;
}

/** A choice and its reason, or a bug's cause, in the report on a turn's edits. Each holds only while those edits do. */
export function findStatements({ closing, reply }: Scene, changes: Change[], past: Past): Findings {
  if (changes.length === 0) return { observations: [], ended: [] };
  const sentences = closing.flatMap(({ kind, text }, index) => {
    const isCauseBelow =
      /^(?:root cause|根本原因)[:：]?$/i.test(closing[index - 1]?.text ?? "") && kind === "paragraph";
    return splitSentences(isCauseBelow ? `Cause: ${text}` : text);
  });
  const observations = sentences.flatMap((sentence) => {
    const isStated = (CHOICE.test(sentence) || CAUSE.test(sentence)) && !/[:：?]$/.test(sentence);
    if (!isStated || sentence.length > STATEMENT_CHARS || keyWords(sentence).length < 5) return [];
    const tied = findTied(sentence, changes);
    const [files, added] = [changedFiles(tied), fingerprintResult(tied, "added")];
    const about = { evidence: [reply?.id ?? 0, ...tied.map(({ id }) => id)], files, provenance: "agent" as const };
    if (files.length > MAX_FILES) return [];
    return CHOICE.test(sentence)
      ? makeFact(
          "decision",
          { choice: sentence, added },
          { ...about, weight: 0.5, subject: `decision:${topic(sentence)}` },
        )
      : makeFact(
          "gotcha",
          { cause: sentence.replace(CAUSE, ""), added },
          { ...about, weight: 0.38, subject: `cause:${topic(sentence)}` },
        );
  });
  const [removed, readded] = [new Set(fingerprint(changes, "removed")), new Set(fingerprint(changes, "added"))];
  const isRewritten = (fact: Memory): boolean => {
    const lines = fieldsOf(fact, "decision").added ?? fieldsOf(fact, "gotcha").added ?? [];
    return (
      lines.length > 0 && 2 * lines.filter((line) => removed.has(line) && !readded.has(line)).length >= lines.length
    );
  };
  // Going back to the same files before a commit, or naming another cause, means that the first was not the answer.
  const committedAt = past.facts("commit")[0]?.time ?? 0;
  const isReopened = ({ sessionId, time, files }: Memory): boolean =>
    sessionId === past.sessionId &&
    time > committedAt &&
    (observations.some(({ role }) => role === "gotcha") || changes.some(({ file }) => files.includes(file)));
  const outdated = [
    ...past.facts("decision").filter(isRewritten),
    ...past.facts("gotcha").filter((fact) => isRewritten(fact) || isReopened(fact)),
  ];
  return { observations, ended: outdated.map(({ id }) => ({ id, reason: "later edits replaced the work" })) };
}
