/** Proposes as rules the user's wishes: sentences that they stressed, or repeated across sessions in any language. */

import { type Memory, readFields } from "../../core/memory.ts";
import { keyWords, ruleKey } from "../../recall/key-words.ts";
import { loadRules, MAX_PROPOSALS } from "../../recall/rules.ts";
import { type Db, selectColumn, write } from "../../store/database.ts";
import { deviceId } from "../../store/state.ts";
import { hasForm, IS_IMPERATIVE, NOT_A_WISH, standsAlone, WISH_SIGNS, wordAsRule } from "./forms.ts";
import { listPrompts, type Prompt, readSentences } from "./prompts.ts";
import { dropProposals, saveRule } from "./save.ts";

const PROPOSER = "proposals";
/** Two sentences ask for the same thing when they share this much of their words, weighted by rarity. */
const SAME_WISH = 0.35;
/** A rule covers a wish when it has this share of its words. */
const COVERED_SHARE = 0.5;
const SIGN_SCORE = 0.6;
const MIN_SCORE = 0.5;
/** A longer sentence describes a task. */
const WISH_CHARS = 200;
const REMARK_BYTES = 80;
/** Ignored when comparing, as unrelated requests share them: words for committing or going on, URLs and folders. */
const ROUTINE =
  /\b(?:commit|push|PR|branch|merge|create|changes|implement|plan|continue|proceed|go|ahead|nice|ready|fix|close|issue|ci|review|comments?|check|main)\b|https?:\S+|\S+\/(?=\S)/gi;
const QUESTION = /[?？]|^(?:can|could|do|does|is|should) (?:you|we|the|it)\b/i;
const FRAGMENT = /^[!-~]+$|^[(\d]|^\S*\d\S*: |^https?:|,$/;

/** One sentence that the user typed, which may ask for something lasting and so become a proposed rule. */
interface Wish {
  text: string;
  prompt: Prompt;
  words: Set<string>;
  /** The sentences that ask for the same thing, usually including this one, each with its likeness from 0 to 1. */
  repeats: Map<Wish, number>;
}

/** Whether a sentence is not cut out of a longer thought, nor a bare path or a note on one ticket. */
function isCompleteSentence(text: string): boolean {
  const isPaired = text.split("`").length % 2 === 1 && text.split("(").length === text.split(")").length;
  return isPaired && text.length >= 6 && text.length <= WISH_CHARS && !FRAGMENT.test(text);
}

function readWishes(prompt: Prompt): Wish[] {
  return readSentences(prompt.text).flatMap(({ text }) => {
    if (!isCompleteSentence(text)) return [];
    return { text, prompt, words: new Set(keyWords(text.replace(ROUTINE, ""))), repeats: new Map() };
  });
}

/** Fills in each wish's `repeats`: those that share two words or more with it, of which rare ones count most. */
function linkRepeats(wishes: Wish[]): void {
  const byWord = new Map<string, Wish[]>();
  for (const wish of wishes) for (const word of wish.words) byWord.getOrInsert(word, []).push(wish);
  const weigh = (words: Iterable<string>): number =>
    [...words].reduce((total, word) => total + Math.log(1 + wishes.length / (byWord.get(word)?.length ?? 1)), 0);
  const sizes = new Map(wishes.map((wish) => [wish, weigh(wish.words)]));
  for (const wish of wishes) {
    const shared = new Map<Wish, string[]>();
    for (const word of wish.words) for (const other of byWord.get(word) ?? []) shared.getOrInsert(other, []).push(word);
    for (const [other, words] of shared) {
      if (words.length < 2) continue;
      const likeness = weigh(words) / Math.sqrt((sizes.get(wish) ?? 1) * (sizes.get(other) ?? 1));
      if (likeness >= SAME_WISH) wish.repeats.set(other, likeness);
    }
  }
}

/** In how many other sessions a sentence with no sign of a wish must be repeated before it is proposed. */
function countNeededRepeats({ text, prompt }: Wish): number {
  if (hasForm(wordAsRule(text), NOT_A_WISH)) return Infinity;
  // Long messages need two repeats: two that share a sentence are mostly one restarted task, or on one subject.
  const isRemark =
    Buffer.byteLength(prompt.text) <= REMARK_BYTES && !QUESTION.test(text) && !/[@/]|\.[a-z]{2,4}\b/.test(text);
  const isBriefOrder = Buffer.byteLength(text) <= REMARK_BYTES && hasForm(wordAsRule(text), IS_IMPERATIVE);
  return isRemark || isBriefOrder ? 1 : 2;
}

/** The score grows with the closest repeat in each other session, and with each sign of a wish. */
function scoreWish(wish: Wish): number {
  const { text, prompt, repeats } = wish;
  const closest = new Map<number, number>();
  for (const [{ prompt: other }, likeness] of repeats)
    if (other.sessionId !== prompt.sessionId)
      closest.set(other.sessionId, Math.max(likeness, closest.get(other.sessionId) ?? 0));
  const marks = Object.values(WISH_SIGNS).filter((mark) => hasForm(text, mark));
  const isPlainQuestion = QUESTION.test(text) && !marks.includes(WISH_SIGNS.annoyed);
  if (closest.size < (marks.length > 0 ? Number(isPlainQuestion) : countNeededRepeats(wish))) return 0;
  return Math.log2(1 + closest.values().reduce((total, each) => total + each, 0)) + SIGN_SCORE * marks.length;
}

function ruleCoversWish(rule: Memory, { words }: Wish): boolean {
  const own = new Set(keyWords(`${rule.title} ${readFields(rule, "rule").quote ?? ""}`));
  return own.intersection(words).size >= COVERED_SHARE * Math.max(2, words.size);
}

/** The best wishes that none of the rules covers, each once and with its score. */
function chooseWishes(wishes: Wish[], rules: Memory[]): [Wish, number][] {
  linkRepeats(wishes);
  const scores = new Map(wishes.map((wish) => [wish, scoreWish(wish)]));
  const chosen: [Wish, number][] = [];
  for (const [wish, score] of [...scores].sort(([, a], [, b]) => b - a)) {
    if (score < MIN_SCORE || chosen.length === MAX_PROPOSALS) break;
    if (!scores.has(wish) || wish.words.size === 0 || !standsAlone(wish.text)) continue;
    for (const repeat of wish.repeats.keys()) scores.delete(repeat);
    if (!rules.some((rule) => ruleCoversWish(rule, wish))) chosen.push([wish, score]);
  }
  return chosen;
}

/** A rule that is in force in another project too may be one for all of them. */
function proposeForAllProjects(db: Db, projectId: number, rules: Memory[]): void {
  const sql = `SELECT title FROM projects p CROSS JOIN memories m INDEXED BY memories_by_role
    WHERE p.id != ? AND m.project_id = p.id AND role = 'rule' AND status = 'current' AND provenance = 'user'`;
  const own = rules.filter(({ status, scope, author }) => status === "current" && scope === "project" && !author);
  if (own.length === 0) return;
  const elsewhere = new Set(selectColumn<string>(db, sql, projectId).map(ruleKey));
  for (const rule of own.filter(({ title }) => elsewhere.has(ruleKey(title)))) {
    const { quote } = readFields(rule, "rule");
    saveRule(db, { projectId, text: rule.title, quote, proposed: true, scope: "user", observer: PROPOSER });
  }
}

/** Brings a project's proposals up to date with its latest prompts. Those that others now outrank are withdrawn. */
export function proposeRules(db: Db, projectId: number): void {
  const isOwn = (rule: Memory): boolean => rule.status === "proposed" && rule.observer === PROPOSER;
  const rules = loadRules(db, projectId, true);
  const settled = rules.filter((rule) => !isOwn(rule));
  const chosen = chooseWishes(listPrompts(db, projectId).flatMap(readWishes), settled);
  write(db, () => {
    const kept = chosen.map(([{ text, prompt, repeats }, score]) => {
      const prompts = new Set([prompt, ...repeats.keys().map((repeat) => repeat.prompt)]);
      const wording = { text: wordAsRule(text), quote: text, said: [...prompts].sort((a, b) => a.time - b.time) };
      const weight = Math.round(100 * (score / (score + 1))) / 100;
      return saveRule(db, { ...wording, projectId, proposed: true, observer: PROPOSER, weight });
    });
    proposeForAllProjects(db, projectId, rules);
    const own = loadRules(db, projectId).filter((rule) => isOwn(rule) && rule.scope === "project");
    const outranked = own.filter(({ id, device }) => device === deviceId(db) && !kept.includes(id));
    dropProposals(db, outranked);
  });
}
