/** How a rule is said in so many words. A false rule is briefed in every session, so each form must leave little doubt. */

import type { Sentence } from "./sentences.ts";

const words = (list: string): string => `(?:${list.trim().split(/\s+/).join("|").replaceAll("_", " ")})`;
const form = (source: string): RegExp => new RegExp(source, "i");

/** Verbs that tell an agent how to work. Those that mostly report a fault, such as "get" and "load", are missing. */
const VERB = `${words(`add amend answer ask assume avoid be bring build bump call change check cite commit create delete
  deploy do document edit embed explain export follow force-?push force format generate give hard-?code import include
  indent install introduce keep leave lint log make mention merge mock modify move name open pass pin prefer prefix print
  publish pull push put read rebase regenerate release remove rename reply respond return review run save send set show sign
  skip sort speak squash start stick store swallow tag talk tell test throw touch update use validate verify work wrap write`)}\\b`;
const DONT = "(?:don['’]?t|do not)";
const ORDER = `(?:(?:we|you) (?:should |must |will )?)?(?:please |only |just |always |never |${DONT} )*(?:${VERB}|no )`;
const LASTING = words("from_now_on from_here_on(?:_out)? going_forward in_(?:the_)?future next_time as_a_rule");
const HERE = "(?:in|for) (?:this|our) (?:project|repo|repository|codebase|team)";
const EVERYWHERE =
  "(?:in|for|across) (?:all|every|any|each)(?: of)?(?: my| our)? (?:projects?|repos?|repositor(?:y|ies))";
const OCCASION = `(?:before|after|when) (?:(?:every|each|any|you) ${words("commit push merge release deploy PR")}|${words("committing pushing merging releasing deploying (?:creating|opening)_a_PR")})`;
const OFTEN = `(?:(?:in|for|on) (?:the |your |our |all )?${words("commit_messages commits PRs pull_requests replies new_code")}|${OCCASION}|anywhere|everywhere|by hand|ever)`;

const RULE_FORMS: Record<string, RegExp> = {
  alwaysOrNever: form(
    `^(?:(?:when|if|before|after|in|for) [^,]{1,80}, )?(?:always|never(?: ever)?|${DONT} ever) ${VERB}`,
  ),
  weAlways: form(`^(?:we|you) (?:should|must) (?:always|never) ${VERB}|^we (?:always|never|only) ${VERB}`),
  fromNowOn: form(
    `^${LASTING}[,:]? (?:(?:if|when) [^,]{1,80}, )?${ORDER}|^${ORDER}.* (?:from now on|going forward)\\W*$`,
  ),
  remember: form(
    `^remember(?: that (?:the|our|my|we|\\w+['’]s) | the .* (?:is|are|lives?) |[:,] )|^(?:rule|convention|note for the future): `,
  ),
  inThisProject: form(
    `^(?:${HERE}|${EVERYWHERE}),? (?:${ORDER}|i (?:want|prefer))|^${ORDER}.* (?:${HERE}|${EVERYWHERE})\\W*$`,
  ),
  weUse: form(`^(?:we|this (?:project|repo)) (?:uses? \\S+,? (?:not|instead of|here)\\b|${DONT} use \\S+$)`),
  thisNotThat: form(`^use [\\w.+-]+,? (?:not|never) [\\w.+-]+\\W*$|^${DONT} use [\\w.+-]+[,;] use [\\w.+-]+\\W*$`),
  eachTime: form(
    `^(?:whenever|every time|each time) you [^,]{1,80}, ${ORDER}|^${OCCASION}\\w*,? (?:we want to )?${ORDER}`,
  ),
  recurringWork: form(`^(?:no|${DONT}|avoid|write|use|run|remember to|make sure to) .{2,80} ${OFTEN}\\w*\\W*$`),
  unlessAsked: form(`^${DONT} ${VERB}.* (?:unless i|without asking)\\b|^i told you (?:not to|never to|to always) `),
  preference: form("^i (?:always |generally )?prefer (?!th(?:is|at|e)\\b|it\\b|option|to\\b)|^our convention is "),
  // "Always" and "never" count only beside an imperative, as they also open complaints: "siempre falla".
  spanishOrPortuguese:
    /^(?:siempre|nunca|sempre|a partir de a[hg]ora,?) (?:us[ae]s?|utili[zc]\w+|e[jx]ecut\w+|escr\w+|ha[zg]\w*) /i,
  french: /^(?:utilise|lance|fais|écris|réponds)z? toujours |^(?:ne |n['’])\S+ jamais /i,
  german:
    /^(?:verwende|benutze|nutze|schreibe?|führe|antworte) (?:\S+ ){0,3}(?:immer|nie|niemals)\b|^bitte (?:immer|nie|niemals) /i,
  russian: /^(?:всегда|никогда не) \S+(?:й|йте|и|ите) /i,
  chinese:
    /^(?:以[后後]|今[后後]|[从從][现現]在(?:[开開]始|起))[，,]?(?:都|[请請]|不要|一律|用)|^[请請]?(?:始[终終]|永[远遠]|一律)(?:使用|用|不要)/,
  japanese: /^(?:今後は|これからは|常に|必ず|絶対に).{1,60}(?:ください|ないで|使って)/,
  korean: /^(?:앞으로는?|항상|절대) .{1,60}(?:세요|해줘|하지 ?마)/,
};

/** It names a kind of thing, and nothing of the work at hand. */
const KIND = `(?!.*\\b${words("the an? this that it me my here when if so any\\w+")}\\b)[^,]{2,50}`;

/** Orders in general terms. Beside a task they may be a part of it, so they count only in a message that has no task. */
const GENERAL_FORMS: Record<string, RegExp> = {
  ban: form(`^(?:${DONT} (?:use|add|write)|avoid using|stop (?:using|adding|writing)) ${KIND}$`),
  forAll: form(
    `^(?:all|every) [\\w -]{2,30} must (?:be|have|use) (?!able|\\w+ing)[^,]{2,50}$|^use ${KIND} for all ${KIND}$`,
  ),
  language: form("^(?:reply|respond|answer) in \\w+(?:ish|an|ese|ch)\\W*$"),
};

const FILLER = form(
  `^(?:${words("and also but so ok okay yes no(?=,) oh btw please pls important note(?!_for) actually by_the_way")}[,:]? |(?:(?:make|be) sure|remember) to (?=always|never))+`,
);
const ONE_OFF = form(
  `\\b(?:for now|this time|right now|today(?!['’]s)|yet|just this once|(?:in|for) this ${words("task pr session change commit step run case function test file one")})\\b`,
);
/** It points at something in the conversation, which a later session cannot see. */
const POINTS_BACK = form(
  `${VERB} (?:it|them|th(?:is|at|ese|ose)|the (?:other|same|first|second|last|above))\\b(?! ${words("project repo")}|.*: \x60)`,
);

/** The sentence without the words that lead into it, as a rule is shown. */
export function ruleWording(sentence: string): string {
  const text = sentence.replace(FILLER, "");
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[\w`]$/.test(text) ? "." : "");
}

/** Whether a sentence could hold beyond its turn. */
export function standsAlone(sentence: string): boolean {
  return !ONE_OFF.test(sentence) && !POINTS_BACK.test(sentence) && !sentence.endsWith(":");
}

function hasForm(sentence: string, forms: Record<string, RegExp>): boolean {
  const text = sentence.replace(FILLER, "");
  return !/[?？]$/.test(text) && standsAlone(text) && Object.values(forms).some((each) => each.test(text));
}

/** The sentences of one message that are rules. */
export function findRules(sentences: Sentence[]): Sentence[] {
  const plain = sentences.filter(({ text, listed }) => (listed ? standsAlone(text) : hasForm(text, RULE_FORMS)));
  const taskless = sentences.every((each) => plain.includes(each) || hasForm(each.text, GENERAL_FORMS));
  return taskless ? sentences : plain;
}

export function isForAllProjects(sentence: string): boolean {
  return form(
    `${EVERYWHERE}|\\bglobally\\b|in allen Projekten|tous (?:mes|les) projets|todos (?:mis|los) proyectos|所有(?:的)?[项專]`,
  ).test(sentence);
}

const LIFTING = form(
  `^(?:stop|forget|ignore|drop|you can|we can|feel free|no need)\\b|\\b(?:no longer|any ?more|(?:fine|ok|okay|allowed)(?: now| again| to))\\b`,
);

/** Whether a sentence has the form of taking a rule back. */
export function mayLift(sentence: string): boolean {
  const text = sentence.replace(FILLER, "");
  return !text.endsWith("?") && !ONE_OFF.test(text) && LIFTING.test(text) && !hasForm(text, RULE_FORMS);
}

/** Asking to commit or to go on is repeated in every project, and is no rule. */
export const CHORES = new RegExp(
  `\\b${words("commit push PR branch merge create changes implement plan continue proceed go ahead nice ready fix")}\\b`,
  "gi",
);

/** Marks that set a wish apart from a task. Each raises a sentence's rank among the proposals. */
export const WISH_MARKS: Record<string, RegExp> = {
  annoyed: form(
    "!!|^again\\b|\\b(?:i told you|you forgot|you keep|didn['’]?t (?:i|we)|how many times|stop \\w+ing|schon wieder|otra vez)\\b",
  ),
  prohibition: form(`(?:^|[,;] |\\b(?:but|and|also) )(?:please )?(?:${DONT}|avoid|never) (?:${VERB}|\\w+ing\\b)`),
  habit: form(`\\b(?:always|never|whenever|every time|${LASTING}|${OCCASION}|we only|we ${DONT})`),
  duty: form(
    "\\bwe (?:should|want to) (?:move away|stop|keep|run|use)\\b|\\bon purpose\\b|^every .* must\\b|\\bconvention",
  ),
  correction: form("^(?:no|actually), .* not \\S+$|^actually,? (?:the [\\w ]{2,20} is \\d|we use)"),
  taste: form(`\\bi (?:\\w+ly )?(?:prefer|value|hate|${DONT} like)\\b`),
};
