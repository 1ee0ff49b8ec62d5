/** Answers, notes, choices and causes that someone stated unmistakably. They are quoted, never interpreted. */
import { type Event, readAnswers } from "../../core/event.ts";
import { clip } from "../../core/text.ts";
import { keyWords } from "../../recall/key-words.ts";
import { type Block, joinOpening, readBlocks, splitSentences } from "./prose.ts";
import { hashLines, measureRemoved } from "./reverts.ts";
import { type Change, type Ledger, listCalls, listChangedFiles, PROSE_FILE, readChanges, type Scene } from "./scene.ts";
import { baseName } from "./steps.ts";

export const REFUTED = "later work replaced it";

const STATEMENT_CHARS = 320;
/** A longer sentence is an aside, not a decision. */
const MAX_DECISION_CHARS = 240;
const MIN_WORDS = 4;
const MAX_FILES = 4;

const CHOOSING =
  /^(?:(?:i|we|let['’]?s)(?:['’](?:ll|ve))? )?(?:cho?ose|(?:went|go|going) with|opted|decided|picked|used?)\b/i;
const DECIDING = /^(?:(?:I|We) (?:chose|decided|opted)|Decision:)(?: \S+){3}/;
const CONTRAST = /\b(?:instead of|rather than)\b|\b(?:chose|picked|with) .{1,60} over /i;
const REASON = /\b(?:because|since|so that|to avoid)\b|, so /i;
const HEDGE = /\b(?:probably|maybe|perhaps|might|guess|for now|temporar\w+|whatever|whichever)\b/i;
const CAUSE =
  /(?:^|(?<=[.!] ))(?:the )?(?:real |actual |true )?(?:root )?cause(?: of [^.:]{1,40}?)?(?: was| is|:|$)(?: that| the same:)? *|^(?:根本原因|根因)[：:是]? ?/i;
/** The user reports that the last remedy did not help. */
const UNSOLVED =
  /\b(?:still|same (?:error|problem|issue|thing)|did(?:n['’]?t| not) (?:help|work|fix)|not fixed|no luck|immer noch|sigue|toujours)\b|还是|仍然|まだ|여전히/i;

/** The user's answers to questions that the agent put through its host. */
export function recordAnswers({ events }: Scene, ledger: Ledger): void {
  for (const event of events) {
    for (const { question, answer } of readAnswers(event)) {
      const choice = clip(answer.replace(/ \(Recommended\)$/, ""), STATEMENT_CHARS / 2);
      if (!choice || choice.includes("?")) continue;
      // The answer to a question of a few words cannot be understood later, so it is not briefed.
      const weight = keyWords(question).length >= MIN_WORDS ? 0.34 : 0.25;
      ledger.add("decision", { choice, question }, [event], { weight, provenance: "user" });
    }
  }
}

/** The notes that an agent wrote into its host's own memory, which other hosts do not read. */
export function recordHostMemories({ events }: Scene, ledger: Ledger): void {
  const edits = listCalls(events, "edit").filter(({ call }) => call.files[0]?.includes("/memory/"));
  for (const { id, file, added } of edits.flatMap(readChanges)) {
    const [description, type] = [/^description: (.+)/m, /^type: (.+)/m].map((key) => key.exec(added.join("\n"))?.[1]);
    // A `project` note describes a state that soon changes, so it weighs less than a note on how to work.
    const weight = type === "project" ? 0.34 : 0.58;
    if (description && type)
      ledger.add("note", { description }, [{ id }], { weight, subject: `note:${baseName(file)}` });
  }
}

/** The changes that a text is about: those whose file or code it names, or else all. None if they span many files. */
function findRelatedChanges(text: string, changes: Change[]): Change[] {
  const names = text.match(/(?<=`)[^`\s]{3,}(?=`)/g) ?? [];
  const isNamed = ({ file, added }: Change): boolean =>
    text.includes(baseName(file)) || names.some((name) => added.some((line) => line.includes(name)));
  const tied = changes.some(isNamed) ? changes.filter(isNamed) : changes;
  return listChangedFiles(tied).length <= MAX_FILES ? tied : [];
}

const isRewritten = (hashes: string[] | undefined, files: string[], changes: Change[]): boolean =>
  measureRemoved(hashes, files, changes) >= 0.5;

/** Whether edits take out of the code a word that the user once gave as an answer, such as "Redis". */
function isRemoved(answer: string, changes: Change[]): boolean {
  const isIn = (side: "added" | "removed"): boolean =>
    changes.some((change) => change[side].some((line) => line.toLowerCase().includes(answer.toLowerCase())));
  return answer.length >= 4 && isIn("removed") && !isIn("added");
}

/** Records choices that were stated with the edits that the turn `kept`, and retires those whose edits are undone. */
export function recordChoices({ events, prompt, reply, closing }: Scene, ledger: Ledger, kept: Change[]): void {
  if (kept.length === 0) return;
  function recordIn(blocks: Block[], event: Event, changes: Change[]): void {
    for (const choice of blocks.flatMap(({ text }) => splitSentences(text))) {
      if (choice.length > STATEMENT_CHARS || /[:?]$|^(?:This|That|It) /.test(choice)) continue;
      const signs = [CONTRAST, REASON].filter((sign) => sign.test(choice)).length;
      const isExplicit = DECIDING.test(choice) || (CHOOSING.test(choice) && signs > 0);
      const tied = isExplicit || (event === reply && signs === 2) ? findRelatedChanges(choice, changes) : [];
      if (tied.length === 0) continue;
      // "I chose X" in a prompt or a closing reply is briefed. A less firm choice is shown only when its file is read.
      const isFirm = isExplicit && choice.length <= MAX_DECISION_CHARS && !HEDGE.test(choice);
      ledger.add("decision", { choice, added: hashLines(tied, "added") }, [event, ...tied], {
        files: listChangedFiles(tied),
        weight: isFirm && (event === reply || event === prompt) ? 0.5 : 0.28,
        provenance: event === prompt ? "user" : "agent",
      });
    }
  }
  if (prompt) recordIn(readBlocks(prompt.text).slice(0, 3), prompt, kept);
  // What the agent says between calls is about the edit that follows, unless a later one undoes that.
  for (const [at, next] of Map.groupBy(kept, (change) => change.at)) {
    const [event, later] = [events[at - 1], kept.filter((change) => change.at > at)];
    if (event?.kind !== "reply" || event.agent || event === reply) continue;
    if (!isRewritten(hashLines(next, "added"), listChangedFiles(next), later))
      recordIn(readBlocks(event.text), event, next);
  }
  if (reply) recordIn(closing, reply, kept);
  for (const fact of ledger.facts("decision")) {
    const { added, question, choice = "" } = fact.fields;
    if (isRewritten(added, fact.files, kept) || (question && isRemoved(choice, kept))) ledger.end([fact], REFUTED);
  }
}

/** The cause of a bug as a turn's closing reply names it, or "". It may be the paragraph after a heading. */
function readCause({ closing }: Scene): string {
  const at = closing.findIndex(({ text }) => CAUSE.test(text));
  const stated = closing[at]?.text.split(CAUSE).at(-1) || (at >= 0 && closing[at + 1]?.text) || "";
  return keyWords(stated).length < MIN_WORDS || /[:：]$/.test(stated) ? "" : stated;
}

/** Records the stated cause of a bug. It weighs enough to be briefed only if code was edited to fix it. */
export function recordCauses(scene: Scene, ledger: Ledger, kept: Change[]): void {
  const own = readCause(scene);
  // A diagnosis is often given in one turn and acted on in the next.
  const source = !own && scene.reply && kept[0] && ledger.previous().changes.length === 0 ? ledger.previous() : scene;
  const [stated, code] = [readCause(source), kept.filter(({ file }) => !PROSE_FILE.test(file))];
  const tied = stated ? findRelatedChanges(stated, code) : [];
  if (source.reply && (own || tied.length > 0)) {
    const cause = joinOpening([{ kind: "paragraph", text: stated }], STATEMENT_CHARS);
    const details = { files: listChangedFiles(tied), weight: tied.length > 0 ? 0.42 : 0.2 };
    ledger.add("gotcha", { cause, added: hashLines(tied, "added") }, [...tied, source.reply], details);
  }
  const isUnsolved = UNSOLVED.test(scene.prompt?.text.slice(0, STATEMENT_CHARS) ?? "");
  for (const fact of own || isUnsolved || kept.length > 0 ? ledger.facts("gotcha") : []) {
    // Until its fix is committed, a cause is retired by another cause, or by more work on the same bug or files.
    const isOpen = fact.sessionId === ledger.sessionId && fact.time > (ledger.facts("commit")[0]?.time ?? 0);
    const goesOn = isUnsolved || kept.some(({ file }) => fact.files.includes(file));
    if (isRewritten(fact.fields.added, fact.files, kept) || (isOpen && own)) ledger.end([fact], REFUTED);
    else if (isOpen && goesOn) ledger.end([fact], "the work went on");
  }
}
