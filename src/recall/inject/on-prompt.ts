/** Which of a prompt's matches are worth the agent's attention unasked. Most prompts get none. */
import { BUILTIN } from "../../core/facts.ts";
import type { MemoryFilter } from "../../store/filter.ts";
import { mayTell } from "../proved.ts";
import { keyWords } from "../rule-words.ts";
import type { Hit } from "../search/hits.ts";
import { recallForPrompt } from "../search/prompt.ts";
import type { Audience } from "./audience.ts";
import { onlyShows } from "./same-error.ts";

const MOST_HITS = 3;
const PROMPT_CHARS = 1000;
/** The words that a hit must share with the prompt. A slice of a conversation is only as good as its match. */
const NEEDED = { fact: { words: 2, share: 0 }, answer: { words: 2, share: 0.66 }, other: { words: 4, share: 0.5 } };

/** Words of every session's routine, which name no subject. */
const ROUTINE = new Set(
  keyWords(`commit push pull request pr merge branch create update change add run check test fix review plan implement
  issue read see go ahead next current new ready done work nice good thanks sure think missed accordingly continue`),
);
const QUESTION = /[?？]|^(?:wh(?:at|ich|y|ere|en|o)|how|remind|tell me)\b/i;
/** The agent announces a step, and has yet to find anything. */
const NARRATION = /\b(?:let me|i['’]ll|i['’]m \w+ing)\b|:$/i;

/** Slices of diffs, searches and listings are fragments of code that is at hand, and an earlier question answers nothing. */
function standsAlone({ memory: { kind, type, title }, excerpt }: Hit, isQuestion: boolean): boolean {
  if (kind !== "passage") return true;
  if (type === "run") return isQuestion && !onlyShows(title);
  if (type === "prompt") return isQuestion && !QUESTION.test(excerpt) && !excerpt.startsWith("/");
  return type === "reply" && !NARRATION.test(excerpt);
}

export function recallOnPrompt({ db, place }: Audience, prompt: string, filter: MemoryFilter): Hit[] {
  // Slash commands, addresses, folders, dates and extensions are shared by much that has nothing else in common.
  const text = prompt.slice(0, PROMPT_CHARS).replace(/^\/\S+|https?:\S+|\S*\/(?=\S)|\d{4}-\d\d-\d\d|\.\w{1,3}\b/g, " ");
  const asked = new Set(keyWords(text)).difference(ROUTINE);
  if (asked.size < NEEDED.fact.words) return [];
  // A question about "this" or "these" is about the conversation at hand.
  const isQuestion = QUESTION.test(text) && !/\b(?:these|above|this (?:is|one)|is (?:this|it)|now)\b/i.test(text);
  const matches = ({ memory, excerpt }: Hit): boolean => {
    const said = new Set(keyWords(`${memory.kind === "passage" ? "" : memory.title} ${excerpt}`));
    const isReport = memory.observer === BUILTIN && /outcome|commit|todo/.test(memory.role ?? "");
    const { words, share } = NEEDED[memory.kind !== "passage" && !isReport ? "fact" : isQuestion ? "answer" : "other"];
    const shared = asked.intersection(said).size;
    return shared >= Math.max(words, share * asked.size) && said.difference(ROUTINE).size > shared;
  };
  const hits = recallForPrompt(db, prompt, filter, place);
  return hits.filter((hit) => mayTell(hit.memory) && standsAlone(hit, isQuestion) && matches(hit)).slice(0, MOST_HITS);
}
