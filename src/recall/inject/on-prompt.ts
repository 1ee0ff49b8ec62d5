/** Which of a prompt's matches are worth the agent's attention unasked. Most prompts get none. */
import { BUILTIN } from "../../core/memory.ts";
import { isUnspaced } from "../../core/terms.ts";
import type { MemoryFilter } from "../../store/filter.ts";
import { subjectWords } from "../key-words.ts";
import { mayTell } from "../label.ts";
import { type Hit, listHits } from "../search/hits.ts";
import { type Question, readQuestion } from "../search/question.ts";
import { rankBlocks } from "../search/rank.ts";
import { QUERY_CHARS } from "../search/terms.ts";
import type { Audience } from "./audience.ts";
import { DISPLAY_COMMAND } from "./same-error.ts";

/** How many memories are left after each step. */
const MAX_HITS = { ranked: 12, excerpted: 5, told: 3 };
/** Nothing is told unless one memory reaches this strength and has this share of the prompt's term weight. */
const SURE_AT = { strength: 0.85, share: 0.4 };
/** A hit must score within this of the best one. */
const MAX_SCORE_GAP = 2;
const PROMPT_CHARS = 1000;
/** A longer prompt is usually an instruction, even when it has a question in it. */
const QUESTION_CHARS = 160;
/** How many of the prompt's words a hit must have, and what share. A slice (raw session text) needs more. */
const NEEDED_WORDS = {
  factQuestion: { fact: [2, 0], slice: [2, 0.3] },
  question: { fact: [2, 0], slice: [3, 0.33] },
  order: { fact: [3, 0], slice: [6, 0.6] },
} as const;

/** Slash commands, mentions, URLs, folders and dates are ignored, since many unrelated texts share them. */
const PATH_OR_LINK = /^\/\S+|@[\w./-]+|https?:\S+|\S*\/(?=\S)|\d{4}-\d\d-\d\d/g;
/** Japanese endings and particles, which would count as many shared words. */
const HIRAGANA = /\p{Script=Hiragana}+/gu;
const QUESTION = /[?？]|^(?:wh(?:at|ich|y|ere|en|o)|how|remind|tell me)\b/i;
/** A question that asks for a fact. Others, such as "wouldn't it be null?", mostly continue a discussion. */
const SEEKS_A_FACT =
  /^(?:wh(?:at|ich|y|ere|en|o)|how)\b|\b(?:did|didn['’]?t|was|were|last|earlier|before|again|remind)\b/i;
const ABOUT_THIS_CONVERSATION = /\b(?:this(?! machine| project| repo)|these|above|you|your|now|is it|need to)\b/i;
/** The agent announces a step, and has yet to find anything. */
const NARRATION = /\blet me\b|^.{0,40}\b(?:i['’]ll|i['’]m \w+ing)\b/i;

/**
 * Strength is the geometric mean of two measures of the terms that a memory shares with the prompt: their weight in
 * rare words, and their share of the prompt. One shared word is never enough, however rare.
 */
function isSure({ shares, held, rareWords }: Question, id: number): boolean {
  const [share, bits] = [shares[id] ?? 0, held[id] ?? 0];
  return share * Math.sqrt(rareWords) >= SURE_AT.strength && share >= SURE_AT.share && (bits & (bits - 1)) !== 0;
}

/** Best first, or none without a strong match. Related words and vectors are guesses, so they are not used. */
function findLikely({ db, place }: Audience, prompt: string, filter: MemoryFilter): Hit[] {
  const question = readQuestion(db, prompt.slice(0, QUERY_CHARS).toWellFormed(), filter);
  if (!question.ids.some((id) => isSure(question, id))) return [];
  const [block = []] = rankBlocks(db, question);
  // A summary only repeats its session's other memories, and unlike them is never superseded.
  const best = block
    .slice(0, MAX_HITS.ranked)
    .filter(({ superseded, kind, features }) => !superseded && !features.narration && kind !== "summary");
  if (!best.some(({ id }) => isSure(question, id))) return [];
  const likely = best.filter(({ score }) => score >= (best[0]?.score ?? 0) - MAX_SCORE_GAP);
  const hits = listHits(db, likely.values(), place).filter(({ freshness }) => freshness !== "gone");
  return [...hits.take(MAX_HITS.excerpted)];
}

/** False for passages of diffs, searches and listings, which the agent can read itself, and for earlier questions. */
function canAnswer({ memory: { kind, type, title }, excerpt }: Hit, isQuestion: boolean): boolean {
  if (kind !== "passage") return true;
  if (type === "run") return isQuestion && !DISPLAY_COMMAND.test(title);
  if (type === "prompt") return isQuestion && !QUESTION.test(excerpt) && !excerpt.startsWith("/");
  return type === "reply" && !NARRATION.test(excerpt);
}

export function recallOnPrompt(audience: Audience, prompt: string, filter: MemoryFilter): Hit[] {
  const text = prompt.slice(0, PROMPT_CHARS).replace(PATH_OR_LINK, " ");
  const asked = subjectWords(text.replace(HIRAGANA, " "));
  if (asked.size < 2) return [];
  const isQuestion = text.length <= QUESTION_CHARS && QUESTION.test(text) && !ABOUT_THIS_CONVERSATION.test(text);
  const neededByQuestion = SEEKS_A_FACT.test(text) ? NEEDED_WORDS.factQuestion : NEEDED_WORDS.question;
  const needed = isQuestion ? neededByQuestion : NEEDED_WORDS.order;
  const sharesEnough = ({ memory: { kind, observer, role, title }, excerpt }: Hit): boolean => {
    const said = subjectWords(`${kind === "passage" ? "" : title} ${excerpt}`);
    const isSlice = kind === "passage" || (observer === BUILTIN && /outcome|commit|todo|command/.test(role ?? ""));
    const [words, share] = needed[isSlice ? "slice" : "fact"];
    const common = [...asked.intersection(said)];
    // Scripts without spaces are compared by pairs of characters, and a word has several.
    const sharedWords = common.length - common.filter(isUnspaced).length / 2;
    const least = isSlice && !isQuestion ? words : Math.min(words, asked.size);
    return sharedWords >= least && common.length >= share * asked.size && said.size > common.length;
  };
  const hits = findLikely(audience, prompt, filter).filter(({ memory }) => mayTell(memory));
  return hits.filter((hit) => canAnswer(hit, isQuestion) && sharesEnough(hit)).slice(0, MAX_HITS.told);
}
