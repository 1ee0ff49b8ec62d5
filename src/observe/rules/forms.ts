/** The forms in which a rule is said, as sources of regular expressions. */
import { subjectWords } from "../../recall/key-words.ts";
import type { Sentence } from "./prompts.ts";

/** A pattern for any of these words. An underscore stands for a space. */
const anyOf = (list: string): string => `(?:${list.trim().split(/\s+/).join("|").replaceAll("_", " ")})`;

/** Verbs that tell an agent how to work. Those that mostly report a fault, such as "get" and "load", are left out. */
const VERBS = `${anyOf(`add amend annotate answer apply ask assume avoid await be bring build bump bypass call catch change
  check cite comment commit copy create declare define delete deploy disable do document double-check downgrade drop edit
  embed enable ensure escape execute explain export expose follow force-?push force format generate give guess handle
  hard-?code ignore import include indent install introduce keep kill leave lint log make mention merge mock move mutate
  name open overwrite pass pin prefer prefix print publish pull push put quote read rebase regenerate release rely remove
  rename reply respond restart return reuse review rewrite run save send set share show sign skip sort speak squash start
  stick stop store swallow tag talk tell test throw touch treat trust update upgrade use validate work wrap write
  \\w{3,}(?:ize|ify)`)}\\b`;
/** A placeholder that `compile` replaces with `VERBS`. */
const VERB = "<verb>";
const DONT = "(?:don['’]?t|do not)";
const IMPERATIVE = `(?:(?:we|you) (?:should |must |will )?)?(?:please |only |just |always |never |${DONT} )*(?:${VERB}|no )`;
/** An order that is about how to work, whatever follows. "Review the code" is only a task, even "in this repo". */
const POLICY = `(?:(?:we|you) ${IMPERATIVE}|(?:only|always|never|${DONT}) ${VERB}|(?:use|prefer|avoid|follow|reply|answer)\\b|no |(?:write|keep|put|name|indent|sign|squash) (?!(?:the|an?) ))`;
const LASTING = anyOf("from_now_on from_here_on(?:_out)? going_forward as_a_(?:general_)?rule by_default");
const IN_THIS_PROJECT = "(?:in|for) (?:this|our) (?:project|repo|repository|codebase|team)";
const EVERYWHERE =
  "(?:in|for|across) (?:all|every|any|each)(?: of)?(?: my| our)? (?:projects?|repos?|repositor(?:y|ies))";
const OCCASION = `(?:before|after|when) (?:(?:every|each|any|you) ${anyOf("commit push merge release deploy PR")}|${anyOf("committing pushing merging releasing deploying (?:creating|opening)_a_PR")})`;
const OFTEN = `(?:(?:in|for|on) (?:the |your |our |all )?${anyOf("commit_messages commits PRs (?:PR|commit)_(?:titles|descriptions) pull_requests replies new_code")}|${OCCASION}|by hand|ever)`;
/** What agents produce in every task, as opposed to a part of the program. */
const WORK = anyOf("tests commits commit_messages PRs pull_requests branches secrets credentials migrations replies");

/** One word that may name a tool or a style. A number or a colour is a detail of the task. */
const TOOL = `(?!${anyOf("red green blue black white gr[ae]y yellow orange")}\\b)\x60?[a-z][\\w.+-]+\x60?`;

/** A false rule is briefed in every session, so each form must leave little doubt. */
const RULE_FORMS: Record<string, string> = {
  // "Always show the…" describes the program's screen. "Always show me…" is a rule for the agent.
  alwaysOrNever: `^(?:(?:when|if|before|after|in|for) [^,]{1,80}, )?(?:always(?:,? always)?|never(?:,? ever)?|${DONT} ever|under no circumstances) (?!show (?:the|an?) )${VERB}`,
  weAlways: `^(?:we|you) (?:should|must) (?:always|never) ${VERB}|^we (?:always|never|only) (?!test|call|return|handle|check|catch)${VERB}`,
  workMust: `^(?:all )?${WORK} (?:should|must) (?:always|never) `,
  fromNowOn: `^${LASTING}[,:]? (?:(?:if|when) [^,]{1,80}, )?(?:${IMPERATIVE}|i (?:want|prefer|expect) |(?:all|every) |${WORK} (?:should|must|need|go))|^${IMPERATIVE}.* (?:from now on|going forward)\\W*$`,
  // "In the future we will add billing" is a plan.
  nextTime: `^(?:in (?:the )?future|next time)[,:]? (?!we |add |build |create )(?:(?:if|when) [^,]{1,80}, )?${IMPERATIVE}`,
  remember: `^(?:remember|keep in mind)(?!.* (?:were|was|asked|said)\\b)(?: that (?:the|our|my|we|\\w+['’]s) | the .* (?:is|are|lives?) |[:,] )|^(?:(?:new |one |project )?rule|convention|note for the future): |^for future reference[,:] `,
  inThisProject: `^(?:${IN_THIS_PROJECT}|${EVERYWHERE}),? (?:${POLICY}|i (?:want|prefer))|^${POLICY}.* (?:${IN_THIS_PROJECT}|${EVERYWHERE})\\W*$`,
  weUse: `^(?:we|this (?:project|repo)) (?:uses? \\S+,? (?:not|instead of|here)\\b|${DONT} use \\S+$)`,
  thisNotThat: `^use ${TOOL},? (?:not|never|instead of|rather than) ${TOOL}\\W*$|^(?:${DONT} use|stop using) ${TOOL}[,;] use ${TOOL}(?: instead)?\\W*$`,
  trunk: `^${DONT} (?:force-?)?(?:push|commit) (?:directly |straight )?(?:to|on) (?:main|master)(?: directly)?\\W*$`,
  eachTime: `^(?:whenever|every time|each time) you [^,]{1,80}, ${IMPERATIVE}|^${OCCASION}\\w*,? (?:we want to )?${IMPERATIVE}`,
  recurringWork: `^(?:no(?! idea| errors)|${DONT}|avoid|write|use|run|remember to|make sure to) .{2,80} ${OFTEN}\\w*\\W*$|^(?:${DONT}|avoid) .{2,80} anywhere\\W*$`,
  unlessAsked: `^${DONT} ${VERB}.* (?:unless i|without asking)\\b|^i told you (?:not to|never to|to always) `,
  preference: `^i (?:always |generally )?prefer (?!th(?:is|at|e)\\b|it\\b|option|to\\b)${TOOL}|^prefer [\\w -]{2,30} over [\\w -]{2,30}\\W*$|^our (?:convention|policy|rule) is `,
};

/** "Always" and "never" count only beside an imperative, as they also open complaints: "siempre falla". */
const OTHER_LANGUAGES = {
  spanishOrPortuguese:
    /^(?:siempre|nunca|sempre|a partir de a[hg]ora,?) (?:us[ae]s?|utili[zc]\w+|e[jx]ecut\w+|escr\w+|ha[zg]\w*) |^(?:usa|use|utiliza) (?:siempre|sempre) /i,
  french:
    /^(?:utilise|lance|fais|écris|réponds)z? toujours |^(?:désormais|dorénavant|à partir de maintenant),? (?:utilise|lance|fais|écris|réponds)|^(?:ne |n['’])\S+ jamais /i,
  german:
    /^(?:verwende|benutze|nutze|schreibe?|führe|antworte) (?:\S+ ){0,3}(?:immer|nie|niemals)\b|^bitte (?:immer|nie|niemals) |^(?:immer|nie|niemals) (?!wieder|noch|wenn).{2,60} (?:verwenden|benutzen|nutzen|pushen|committen)\W*$|^ab (?:jetzt|sofort),? (?:bitte|immer|nur|verwende|benutze|nutze|schreibe?|antworte) /i,
  russian: /^(?:всегда|никогда не) \S+(?:й|йте|и|ите) /i,
  chinese:
    /^(?:以[后後]|今[后後]|[从從][现現]在(?:[开開]始|起))[，,]?(?:都|[请請]|不要|一律|用)|^[请請]?(?:始[终終]|永[远遠]|一律)(?:使用|用|不要)/,
  japanese: /^(?:今後は|これからは|常に|必ず|絶対に).{1,60}(?:ください|ないで|使って)/,
  korean: /^(?:앞으로는?|항상|절대) .{1,60}(?:세요|해줘|하지 ?마)/,
};

/** Words for a kind of thing, such as "default exports", with none that points at the work at hand. */
const GENERAL_NOUN = `(?!.*\\b${anyOf("the an? this that it me my here when if so any\\w+")}\\b)[^,]{2,50}`;

/** Orders in general terms. Next to a task they may be part of it, so they count only in a message with no task. */
const GENERAL_FORMS: Record<string, string> = {
  ban: `^(?:${DONT} (?:use|add|write)|avoid using|stop (?:using|adding|writing)) ${GENERAL_NOUN}$`,
  forAll: `^(?:all|every) [\\w -]{2,30} must (?:be|have|use) (?!able|\\w+ing)[^,]{2,50}$|^use ${GENERAL_NOUN} for all ${GENERAL_NOUN}$`,
  language: "^(?:reply|respond|answer) in \\w+(?:ish|an|ese|ch)\\W*$",
};

const REQUEST_OPENING = `(?:(?:make sure|be sure|ensure)(?: that)? (?:to|you)|(?:remember|${DONT} forget|i(?: want| need|['’]d like| would like) you) to|let['’]?s|(?:can|could|would) you)`;
const FILLER = `^(?:${anyOf("and also but so ok okay yes no(?=,) oh btw please pls important note(?!_for) actually by_the_way")}[,:]? |${REQUEST_OPENING} (?:please )?(?=always|never))+`;
const ONE_OFF = `\\b(?:for now|this time|right now|today(?!['’]s)|yet|just this once|(?:in|for) this ${anyOf("task pr session change commit step run case function test file one")})\\b`;
/** An order about something in the conversation, which a later session cannot see. */
const REFERS_TO_CHAT = `(?!call it )${VERB} (?:it|them|th(?:is|at|ese|ose)|the (?:other|same|first|second|last|above))\\b(?! ${anyOf("project repo")}|.*: \x60)`;

const [looseForms, exactForms] = [new Map<string, RegExp>(), new Map<string, RegExp>()];

function compile(form: string, cache: Map<string, RegExp> = exactForms, verbs: string = VERBS): RegExp {
  return cache.getOrInsertComputed(form, () => new RegExp(form.replaceAll(VERB, verbs), "i"));
}

/** The verb list is slow to compile at a session's start, so a form is first tried with any word as its verb. */
export function hasForm(text: string, form: string): boolean {
  return compile(form, looseForms, "[\\w-]+\\b").test(text) && compile(form).test(text);
}

/** Also drops the question mark of "Can you always run the linter?", which is an order. */
function dropFiller(sentence: string): string {
  const text = sentence.replaceAll(/\*\*(\w[^*]*)\*\*/g, "$1").replace(compile(FILLER), "");
  return /^(?:can|could|would) you (?:please )?(?:always|never)/i.test(sentence) ? text.replace(/\?+$/, "") : text;
}

/** The sentence as a rule is shown: without lead-in words, capitalised and with a full stop. */
export function wordAsRule(sentence: string): string {
  const text = dropFiller(sentence);
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[\w`]$/.test(text) ? "." : "");
}

/** Whether a sentence makes sense after its turn: it is no one-off order, and refers to nothing outside itself. */
export function standsAlone(sentence: string): boolean {
  // In "we don't keep specs, we store them locally", the sentence itself names what is meant.
  const at = sentence.search(compile(REFERS_TO_CHAT));
  const isDangling = at >= 0 && subjectWords(sentence.slice(0, at)).size < 2;
  return !hasForm(sentence, ONE_OFF) && !isDangling && !/[:：]$/.test(sentence);
}

function isRule(sentence: string, forms: Record<string, string> = RULE_FORMS): boolean {
  const text = dropFiller(sentence);
  const isForeignRule = Object.values(OTHER_LANGUAGES).some((form) => form.test(text));
  const matches = isForeignRule || Object.values(forms).some((form) => hasForm(text, form));
  return matches && !/[?？]$/.test(text) && standsAlone(text);
}

/** The sentences of one message that are rules. */
export function findRules(sentences: Sentence[]): Sentence[] {
  const rules = sentences.filter(({ text, listed }) => (listed ? standsAlone(text) : isRule(text)));
  const hasNoTask = sentences.every((each) => rules.includes(each) || isRule(each.text, GENERAL_FORMS));
  return hasNoTask ? sentences : rules;
}

export const FOR_ALL_PROJECTS = `${EVERYWHERE}|\\bglobally\\b|in allen Projekten|tous (?:mes|les) projets|todos (?:mis|los) proyectos|所有(?:的)?[项專]`;

const LIFTING = /^(?:stop|forget|no need)\b|\b(?:no longer|any ?more|(?:fine|ok|okay|allowed)(?: now| again| to))\b/i;
/** Weaker signs that a rule is taken back, since these words also start ordinary tasks. */
const PERMITTING = /^(?:ignore|drop|you can|we can|feel free)\b/i;

/** The share of words that a sentence must have in common with a rule to take it back. Undefined if it cannot. */
export function shareToLift(sentence: string): number | undefined {
  const text = dropFiller(sentence);
  if (!LIFTING.test(text) && !PERMITTING.test(text)) return undefined;
  if (text.endsWith("?") || hasForm(text, ONE_OFF) || isRule(text)) return undefined;
  return LIFTING.test(text) || /\b(?:now|again|rule|skip)\b/i.test(text) ? 0.5 : 0.7;
}

export const IS_IMPERATIVE = `^${IMPERATIVE}`;

/** Signs that a sentence is a lasting wish and not a task. Each raises a sentence's rank among the proposals. */
export const WISH_SIGNS = {
  annoyed:
    "^(?:\\S+ ){1,3}(?:not|nicht|no|pas) \\S+!!|^again\\b|\\b(?:i told you|you forgot|you keep|didn['’]?t (?:i|we)|why (?:are you still|(?:are|do)n['’]?t (?:we|you))|how many times|stop \\w+ing|schon wieder|otra vez)\\b",
  prohibition: `(?:^|[,;] |\\b(?:but|and|also) )(?:please )?(?:${DONT}|avoid|never) (?:${VERB}|\\w+ing\\b)`,
  habit: `\\b(?:(?<!can |will )(?:always|never) ${VERB}|whenever|every time|${LASTING}|${OCCASION}|we (?:only|${DONT}) ${VERB})|^(?:always|never) \\w+(?<!s|ed|ing) \\w+ \\w|\\b(?:immer|nie|siempre|nunca|toujours|jamais)\\b`,
  reminder: `\\b(?:${DONT} forget to|where(?:ver)? possible|is a must|(?:is|are) never)\\b`,
  duty: "\\bwe (?:should|want to) (?:move away|keep|run|use)\\b|\\bon purpose\\b|^every .* must\\b|\\bconvention",
  correction: "^(?:no|actually), .* not \\S+$|^actually,? (?:the [\\w ]{2,20} is \\d|we use)",
  taste: `\\bi (?:\\w+ly )?(?:prefer|value|hate|${DONT} like)\\b`,
};

/** A report, or the next step of the task. However often it is repeated, it is proposed only with a sign of a wish. */
export const NOT_A_WISH = `^(?:${anyOf("i(?:['’]ve|['’]m|_have|_am|_wonder|_think) it its it['’]s the my this that there here still now then once as_long do_you you_know are_you where how when_i each_of we_just i_don['’]?t_see for_\\d")}\\b|\\w+(?<!e)ed )|\\b(?:th(?:is|ese)|the above|failing)\\b|#\\d`;
