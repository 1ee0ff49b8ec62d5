/** What someone stated in a form that leaves no doubt about what it is. It is quoted, never interpreted. */
import { type Event, readAnswers } from "../../core/event.ts";
import { readFields } from "../../core/facts.ts";
import type { Memory, Observation } from "../../core/memory.ts";
import { clip } from "../../core/text.ts";
import { keyWords } from "../../recall/rule-words.ts";
import { type Block, joinOpening, readBlocks, splitSentences } from "./prose.ts";
import { digestLines, shareRemoved } from "./reverts.ts";
import {
  type Change,
  changedFiles,
  type Finding,
  listCalls,
  type Past,
  PROSE_FILE,
  readChanges,
  type Scene,
} from "./scene.ts";
import { baseName } from "./steps.ts";
import { makeFact } from "./wording.ts";

export const REFUTED = "later work replaced it";

const STATEMENT_CHARS = 320;
/** A longer sentence is an aside, not a decision. */
const FIRM_CHARS = 240;
const LEAST_WORDS = 4;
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
export function findAnswers({ events }: Scene): Observation[] {
  return events.flatMap((event) =>
    readAnswers(event).flatMap(({ question, answer }) => {
      const choice = clip(answer.replace(/ \(Recommended\)$/, ""), STATEMENT_CHARS / 2);
      if (!choice || choice.includes("?")) return [];
      // The answer to a question of a few words does not stand alone.
      const weight = keyWords(question).length >= LEAST_WORDS ? 0.34 : 0.25;
      return makeFact("decision", { choice, question }, [event], { weight, provenance: "user" });
    }),
  );
}

/** The notes that an agent wrote into its host's own memory, which other hosts do not read. */
export function findNotes({ events }: Scene): Observation[] {
  const edits = listCalls(events, "edit").filter(({ call }) => !call.failed && call.files[0]?.includes("/memory/"));
  return edits.flatMap(readChanges).flatMap((change) => {
    const read = (name: string): string | undefined =>
      new RegExp(`^${name}: (.+)`, "m").exec(change.added.join("\n"))?.[1];
    const [description, type] = [read("description"), read("type")];
    // A note on the state of the project ages quickly, and one on how to work does not.
    const rest = { weight: type === "project" ? 0.34 : 0.58, subject: `note:${baseName(change.file)}` };
    return description && type ? makeFact("note", { description }, [change], { ...rest, provenance: "agent" }) : [];
  });
}

/** The changes that a text is about: those of the files it names or with the code it names, or else all. */
function findTied(text: string, changes: Change[]): Change[] {
  const names = text.match(/(?<=`)[^`\s]{3,}(?=`)/g) ?? [];
  const isNamed = ({ file, added }: Change): boolean =>
    text.includes(baseName(file)) || names.some((name) => added.some((line) => line.includes(name)));
  const tied = changes.some(isNamed) ? changes.filter(isNamed) : changes;
  return changedFiles(tied).length <= MAX_FILES ? tied : [];
}

/** A sentence such as "I chose X" or "I used X because…" is briefed. One that only implies it is told on a read. */
function readChoices(blocks: Block[], event: Event, changes: Change[], isFinal: boolean): Observation[] {
  return blocks
    .flatMap(({ text }) => splitSentences(text))
    .flatMap((choice) => {
      const signs = [CONTRAST, REASON].filter((sign) => sign.test(choice)).length;
      const chooses = DECIDING.test(choice) || (CHOOSING.test(choice) && signs > 0);
      const isChoice = (chooses || (isFinal && signs === 2)) && !/[:?]$|^(?:This|That|It) /.test(choice);
      const tied = isChoice && choice.length <= STATEMENT_CHARS ? findTied(choice, changes) : [];
      const [fields, files] = [{ choice, added: digestLines(tied, "added") }, changedFiles(tied)];
      const provenance = event.kind === "prompt" ? "user" : "agent";
      const isFirm = chooses && choice.length <= FIRM_CHARS && !HEDGE.test(choice);
      const weight = isFirm && (isFinal || provenance === "user") ? 0.5 : 0.28;
      return tied.length > 0 ? makeFact("decision", fields, [event, ...tied], { files, weight, provenance }) : [];
    });
}

/** Only a cause that edits of code then answered is briefed. */
function readCause({ closing, reply }: Scene, changes: Change[]): Observation[] {
  const at = closing.findIndex(({ text }) => CAUSE.test(text));
  const stated = closing[at]?.text.split(CAUSE).at(-1) || (at >= 0 && closing[at + 1]?.text) || "";
  if (!reply || keyWords(stated).length < LEAST_WORDS || /[:：]$/.test(stated)) return [];
  const [cause, tied] = [
    joinOpening([{ kind: "paragraph", text: stated }], STATEMENT_CHARS),
    findTied(
      stated,
      changes.filter(({ file }) => !PROSE_FILE.test(file)),
    ),
  ];
  const rest = { files: changedFiles(tied), weight: tied.length > 0 ? 0.42 : 0.2, provenance: "agent" as const };
  return [makeFact("gotcha", { cause, added: digestLines(tied, "added") }, [...tied, reply], rest)];
}

/** Whether edits take out of the code what the user once answered, such as "Redis". */
function isTakenOut(fact: Memory, changes: Change[]): boolean {
  const { question, choice = "" } = readFields(fact, "decision");
  const names = (side: "added" | "removed"): boolean =>
    changes.some((change) => change[side].some((line) => line.toLowerCase().includes(choice.toLowerCase())));
  return question !== undefined && choice.length >= 4 && names("removed") && !names("added");
}

/** Choices, and the cause of a bug, stated in a turn whose `changes` stand. Each holds only while those edits do. */
export function findStatements(scene: Scene, changes: Change[], past: Past): Finding[] {
  const { events, prompt, reply, closing } = scene;
  const choices = (changes.length > 0 ? events : []).flatMap((event, at) => {
    if (event === reply) return readChoices(closing, event, changes, true);
    if (event.id === prompt?.id) return readChoices(readBlocks(prompt.text).slice(0, 3), event, changes, false);
    // What the agent says between calls is about the edit that follows, unless a later one undoes that.
    const next = event.kind === "reply" && !event.agent ? changes.filter((change) => change.at === at + 1) : [];
    const stands =
      shareRemoved(
        digestLines(next, "added"),
        changedFiles(next),
        changes.filter((c) => c.at > at + 1),
      ) < 0.5;
    return next.length > 0 && stands ? readChoices(readBlocks(event.text), event, next, false) : [];
  });
  const own = readCause(scene, changes);
  // A diagnosis is often given in one turn and acted on in the next.
  const acted =
    own.length === 0 && reply && past.previous.changes.length === 0 ? readCause(past.previous, changes) : [];
  const causes = [...own, ...acted.filter(({ files }) => files.length > 0)];
  const isRewritten = (fact: Memory): boolean =>
    shareRemoved(readFields(fact, "decision").added ?? readFields(fact, "gotcha").added, fact.files, changes) >= 0.5;
  // Another cause, or more work on the same files before a commit, means that the first was not the answer.
  const isOpen = ({ sessionId, time }: Memory): boolean =>
    sessionId === past.sessionId && time > (past.facts("commit")[0]?.time ?? 0);
  const isUnsolved = UNSOLVED.test(prompt?.text.slice(0, STATEMENT_CHARS) ?? "");
  const known =
    changes.length + own.length > 0 || isUnsolved ? [...past.facts("decision"), ...past.facts("gotcha")] : [];
  const open = known.filter((fact) => fact.role === "gotcha" && isOpen(fact));
  const reopened = open.filter(({ files }) => isUnsolved || changes.some(({ file }) => files.includes(file)));
  const refuted = [
    ...known.filter((fact) => isRewritten(fact) || isTakenOut(fact, changes)),
    ...(own.length > 0 ? open : []),
  ];
  return [...choices, ...causes, { ended: reopened, reason: "the work went on" }, { ended: refuted, reason: REFUTED }];
}
