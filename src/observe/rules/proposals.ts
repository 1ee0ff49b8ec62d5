/** Proposes as rules what the user asked for again in another session, or asked for with annoyance. It needs no language. */
import { readFields } from "../../core/facts.ts";
import type { Memory } from "../../core/memory.ts";
import { byteLength } from "../../core/text.ts";
import { keyWords, ruleKey } from "../../recall/rule-words.ts";
import { everyRule, MAX_PROPOSALS } from "../../recall/rules.ts";
import { type Db, write } from "../../store/database.ts";
import { deviceId } from "../../store/state.ts";
import { IS_ORDER, NO_WISH, ruleWording, standsAlone, WISH_MARKS } from "./forms.ts";
import { type Prompt, recentPrompts } from "./prompts.ts";
import { dropProposals, saveRule } from "./save.ts";
import { typedSentences } from "./sentences.ts";

const PROPOSER = "proposals";
const RECENT_TURNS = 400;
/** Two sentences ask for one thing when their shared words, weighed by rarity, are this share of theirs. */
const SAME_WISH = 0.35;
/** A rule covers a wish when it has this share of its words. */
const COVERED = 0.5;
const MARK_SCORE = 0.6;
const LEAST_SCORE = 0.5;
/** A longer sentence describes a task. */
const WISH_CHARS = 200;
const REMARK_BYTES = 80;
/** Asking to commit or to go on is repeated in every project, and addresses and folders are shared by unlike requests. */
const ROUTINE =
  /\b(?:commit|push|PR|branch|merge|create|changes|implement|plan|continue|proceed|go|ahead|nice|ready|fix|close|issue|ci|review|comments?|check|main)\b|https?:\S+|\S+\/(?=\S)/gi;

interface Wish {
  text: string;
  prompt: Prompt;
  words: Set<string>;
}

interface Candidate {
  wish: Wish;
  repeats: Wish[];
  score: number;
}

const sum = (words: Iterable<string>, weigh: (word: string) => number): number =>
  [...words].reduce((total, word) => total + weigh(word), 0);

const isQuestion = ({ text }: Wish): boolean =>
  /[?？]|^(?:can|could|do|does|is|should) (?:you|we|the|it)\b/i.test(text);

/** Whether a sentence with no mark of a wish came back often enough. `others` are its repeats in each other session. */
function isHabit(wish: Wish, others: Wish[][]): boolean {
  if (NO_WISH.test(ruleWording(wish.text))) return false;
  // Two longer messages that share a sentence are mostly one task that was started again, or two on one subject.
  const isRemark =
    byteLength(wish.prompt.text) <= REMARK_BYTES && !isQuestion(wish) && !/[@/]|\.[a-z]{2,4}\b/.test(wish.text);
  const isBriefOrder = byteLength(wish.text) <= REMARK_BYTES && IS_ORDER.test(ruleWording(wish.text));
  return others.length >= (isRemark || isBriefOrder ? 1 : 2);
}

/** Not cut out of a longer thought, nor a bare path or a note on one ticket. */
function isWhole(text: string): boolean {
  const isPaired = text.split("`").length % 2 === 1 && text.split("(").length === text.split(")").length;
  return (
    isPaired && text.length >= 6 && text.length <= WISH_CHARS && !/^[!-~]+$|^[(\d]|^\S*\d\S*: |^https?:|,$/.test(text)
  );
}

function rankWishes(wishes: Wish[]): Candidate[] {
  const holders = new Map<string, Wish[]>();
  for (const wish of wishes) for (const word of wish.words) holders.getOrInsert(word, []).push(wish);
  const rarity = (word: string): number => Math.log(1 + wishes.length / (holders.get(word)?.length ?? 1));
  const sizes = new Map(wishes.map((wish) => [wish, sum(wish.words, rarity)]));
  return wishes
    .map((wish): Candidate => {
      const shared = new Map<Wish, string[]>();
      for (const word of wish.words)
        for (const other of holders.get(word) ?? []) shared.getOrInsert(other, []).push(word);
      const likeness = (other: Wish): number => {
        const words = shared.get(other) ?? [];
        return words.length < 2 ? 0 : sum(words, rarity) / Math.sqrt((sizes.get(wish) ?? 1) * (sizes.get(other) ?? 1));
      };
      const repeats = [...shared.keys()].filter((other) => likeness(other) >= SAME_WISH);
      const sessions = Map.groupBy(repeats, ({ prompt }) => prompt.sessionId);
      sessions.delete(wish.prompt.sessionId);
      const again = [...sessions.values()].reduce((total, each) => total + Math.max(...each.map(likeness)), 0);
      const marks = Object.values(WISH_MARKS).filter((mark) => mark.test(wish.text)).length;
      const isWish =
        marks > 0
          ? !isQuestion(wish) || sessions.size > 0 || WISH_MARKS.annoyed?.test(wish.text)
          : isHabit(wish, [...sessions.values()]);
      return { wish, repeats, score: isWish ? Math.log2(1 + again) + MARK_SCORE * marks : 0 };
    })
    .sort((a, b) => b.score - a.score);
}

function isAbout(rule: Memory, words: Set<string>): boolean {
  const own = new Set(keyWords(`${rule.title} ${readFields(rule, "rule").quote ?? ""}`));
  return own.intersection(words).size >= COVERED * Math.max(2, words.size);
}

/** The best wishes that no rule covers yet, each once. */
function chooseProposals(prompts: Prompt[], settled: Memory[]): Candidate[] {
  const wishes = prompts.flatMap((prompt) =>
    typedSentences(prompt.text).map(({ text }) => ({
      text,
      prompt,
      words: new Set(keyWords(text.replace(ROUTINE, ""))),
    })),
  );
  const taken = new Set<Wish>();
  const chosen: Candidate[] = [];
  for (const candidate of rankWishes(wishes.filter(({ text }) => isWhole(text)))) {
    const { wish, repeats, score } = candidate;
    if (score < LEAST_SCORE || chosen.length === MAX_PROPOSALS) break;
    if (taken.has(wish) || wish.words.size === 0 || !standsAlone(wish.text)) continue;
    for (const repeat of repeats) taken.add(repeat);
    if (!settled.some((rule) => isAbout(rule, wish.words))) chosen.push(candidate);
  }
  return chosen;
}

/** A rule that is in force in another project too may be one for all of them. */
function proposeForAllProjects(db: Db, projectId: number, rules: Memory[]): void {
  const sql = `SELECT title FROM projects p CROSS JOIN memories m INDEXED BY memories_by_role
    WHERE p.id != ? AND m.project_id = p.id AND role = 'rule' AND status = 'current' AND provenance = 'user'`;
  const own = rules.filter(({ status, scope, author }) => status === "current" && scope === "project" && !author);
  if (own.length === 0) return;
  const elsewhere = new Set(db.query(sql).values(projectId).flat().map(String).map(ruleKey));
  for (const rule of own.filter(({ title }) => elsewhere.has(ruleKey(title)))) {
    const { quote } = readFields(rule, "rule");
    saveRule(db, { projectId, text: rule.title, quote, said: [], proposed: true, scope: "user", observer: PROPOSER });
  }
}

/** Brings a project's proposals up to date with its latest prompts. Those that others now outrank are withdrawn. */
export function proposeRules(db: Db, projectId: number): void {
  const isOwn = (rule: Memory): boolean => rule.status === "proposed" && rule.observer === PROPOSER;
  const rules = everyRule(db, projectId);
  const chosen = chooseProposals(
    recentPrompts(db, projectId, RECENT_TURNS),
    rules.filter((rule) => !isOwn(rule)),
  );
  write(db, () => {
    const kept = chosen.map(({ wish, repeats, score }) =>
      saveRule(db, {
        projectId,
        text: ruleWording(wish.text),
        quote: wish.text,
        said: [...new Set([wish, ...repeats].map(({ prompt }) => prompt))].sort((a, b) => a.time - b.time),
        proposed: true,
        scope: "project",
        observer: PROPOSER,
        weight: Math.round(100 * (score / (score + 1))) / 100,
      }),
    );
    proposeForAllProjects(db, projectId, rules);
    const own = everyRule(db, projectId, "m.scope = 'project'").filter(isOwn);
    dropProposals(
      db,
      own.filter(({ id, device }) => device === deviceId(db) && !kept.includes(id)),
    );
  });
}
