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
const NEEDED = { fact: { words: 2, share: 0 }, answer: { words: 2, share: 0.6 }, other: { words: 4, share: 0.5 } };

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
  return type === "prompt" ? !QUESTION.test(excerpt) : type === "reply" && !NARRATION.test(excerpt);
}

export function recallOnPrompt({ db, place }: Audience, prompt: string, filter: MemoryFilter): Hit[] {
  // The folders of a path and the parts of an address are shared by all that is in them.
  const text = prompt.slice(0, PROMPT_CHARS).replace(/https?:\S+|\S*\/(?=\S)|^\/\S+/g, " ");
  const asked = new Set(keyWords(text)).difference(ROUTINE);
  if (asked.size < NEEDED.fact.words) return [];
  const isQuestion = QUESTION.test(text);
  const matches = ({ memory, excerpt }: Hit): boolean => {
    const said = new Set(keyWords(`${memory.kind === "passage" ? "" : memory.title} ${excerpt}`));
    const isReport = memory.observer === BUILTIN && (memory.role === "outcome" || memory.role === "commit");
    const { words, share } = NEEDED[memory.kind !== "passage" && !isReport ? "fact" : isQuestion ? "answer" : "other"];
    const shared = asked.intersection(said).size;
    return shared >= Math.max(words, share * asked.size) && said.difference(ROUTINE).size > shared;
  };
  const hits = recallForPrompt(db, prompt, filter, place);
  return hits.filter((hit) => mayTell(hit.memory) && standsAlone(hit, isQuestion) && matches(hit)).slice(0, MOST_HITS);
}
