/** Whether a sentence of the user's is a rule. A false one is briefed forever, so each form must leave little doubt. */

import type { Sentence } from "./prose.ts";
import { direct, isQuestion, unquoted } from "./sentence.ts";
import { isRival } from "./stance.ts";

/** The user says outright that it is to last. */
const LASTING = [
  /\b(?:from now on|from here on|going forward|henceforth|for future reference|note for (?:the future|later|next time)|in (?:all )?future (?:sessions|work)|as a (?:general )?rule)\b/i,
  /^(?:in (?:the )?future|next time),? (?!we |i |it |the |this |there )|^(?:\w+ ){0,2}(?:rule|convention|policy): /i,
  /^(?:remember|keep in mind|bear in mind|(?:don['’]?t|do not|never) forget)(?: that\b|[:,]| this:| to .{1,80} (?:before|after|whenever) | for (?:later|next time|the future)| (?:we|i|our) (?!\w+ed\b)| (?:the|my) .{1,60} (?:is|are|lives?|runs?) )/i,
  /a partir de (?:ahora|agora)|de ahora en adelante|de agora em diante|daqui (?:pra|para) frente|désormais|dorénavant|à partir de maintenant|\bab (?:jetzt|sofort)\b|von nun an|d['’]ora in (?:poi|avanti)|vanaf nu|^(?:recuerda que|lembre-se|souviens-toi|retiens que|merke? dir|ricorda che)/i,
  /отныне|впредь|с этого момента|^запомни|从现在(?:开始|起)|從現在(?:開始|起)|^(?:以后|以後|今后)[，,]?(?:都|请|請|不要|别|只|一律|用|使用)|^请?记住|今後は|これからは|覚えておいて|앞으로는? |기억해/i,
];

/** A rule by its grammar. */
const RULES = [
  /\b(?:we|you) (?:should|must|have to|need to|are to) (?:always|never)\b(?! have \w+(?:ed|en)\b| (?:get|see|receive)\b)|(?:^|[,;] |\b(?:please|and) )(?:don['’]?t|do not) (?:you )?ever\b|^under no circumstances/i,
  /^(?:we|i) (?:always|never) (?:use|run|write|commit|push|deploy|squash|rebase|merge|put|keep|name|want|edit|work|test|release)\b/i,
  /^(?:(?:in|for) (?:this|our) \w+,? )?(?:we|(?:this|our) (?:project|repo|repository|codebase|team)) (?:only )?(?:uses?|prefers?) .{1,80}(?:\b(?:not|never|instead of|rather than)\b|(?:here|in this \w+|everywhere)\W?$)/i,
  /^(?:in|for) (?:this|our) (?:project|repo|repository|codebase|team),? (?:we |use |only |don['’]?t |do not )|^we (?:don['’]?t|do not) use \S+(?: here| in this \w+|\W?$|,)/i,
  /^(?:only )?use [\w.+-]+(?: (?:for|as) [\w ]{1,30})?,? (?:not|never) [\w.+-]+(?: for \w+| here| in this \w+)?\W?$/i,
  /^(?:don['’]?t|do not) .{1,100}(?:unless i|without (?:asking|my|checking with)|ever again|, ever)\b|^(?:don['’]?t|do not) use [\w.+-]+[,;] use [\w.+-]+(?: instead)?\W?$/i,
  /^important: (?:don['’]?t|do not|only) |^i (?:already )?told you (?:not to|never to|to (?:always|never|stop)) |^(?:only )?use .{1,60} (?:in|for) this (?:project|repo|repository|codebase)\b/i,
  /^stop (?:using|adding|writing|putting|asking|committing|creating) (?!the |this |that |up |all |so |too |\d|.*\b(?:cpu|memory|ram|disk|battery|bandwidth|twice)\b)/i,
  /^(?:i )?(?:(?:always |generally |strongly )?prefer (?!th(?:is|at|e)\b|it\b|option)|(?:hate|don['’]?t like) (?:it )?when you)|^our (?:\w+ )?(?:convention|rule|policy|standard|style) is\b/i,
  /^(?:whenever|every time|each time|any ?time) you [^,]{1,80}, (?!it |the |an? |i |you |we |there |\w+thing |\w*[^s\W]s )|\b(?:before|after) (?:every|each|any) (?:commit|push|release|deploy|merge|PR)\W?$/i,
  /^(?:(?:all|every|our) )?(?:new )?(?:commits?|commit messages?|PRs?|pull requests?|branch(?:es| names)|migrations?|code|comments|tests|secrets|dates|timestamps) (?:must|should (?:always|never))\b/i,
  // "Always" and "never" count only with an imperative, as they also open complaints: "siempre falla".
  /^(?:siempre|nunca|jamás|sempre) (?:us[ae]s?|utili[zc][ae]s?|ejecut[ae]s?|escrib[ae]s?|haz|hagas|execute|rode|faça|escreva|respond[ae]|edites?|subas)[ ,]|^(?:us[ae]|utili[sz]{1,2}[ae]z?|ejecuta|lancez?|fais|écris|réponds|esegui|verwende|benutze|nutze|schreibe?|führe|antworte|gebruik) (?:\S+ ){0,3}(?:siempre|sempre|toujours|immer|nie|niemals|altijd|nooit)\b|^(?:ne |n['’])\S+ jamais|^toujours \S+(?:er|ir|re) |^non \S+re mai|^(?:bitte )?(?:immer|niemals) (?!wenn|noch|wieder).{1,80}en\W?$/i,
  /^(?:всегда|никогда не) \S+(?:й|йте|и|ите|ь) |^请?(?:始终|总是|永远|一律)(?:使用|用|不要|别)|^(?:绝对|千万)(?:不要|别)|(?:常に|必ず|絶対に).{1,60}(?:ください|こと|ないで|使って)|(?:항상|절대).{1,60}(?:세요|해줘|하지 ?마|해라|할 것)/i,
];

/** Mid-sentence, "always" and "never" give an order only after another order, a label or an occasion. */
const ALWAYS =
  /(?:^|\bplease |^(?:(?:make|be) sure|remember|try) (?:to|you) |^(?:(?:important|note|nb|reminder|one (?:more )?thing|by the way|in general)[:,]|we (?:have )?\w+ed[^:,]{0,40}:|(?:when(?:ever)?|if|before|after|for|in) (?!.*\b(?:i|we|they|users?) )[^,]{1,80},) |^(?:use|run|keep|put|prefer|commit|don['’]?t|do not) .{1,80}(?:[,;]| and| but) )(?:always|never(?: ever)?) ([a-z].*)/i;
/** What follows them in a complaint: "never seen this", "always fails", "never get the email". */
const NO_ORDER =
  /^(?:(?:mind|the|an?|been|seen|had|got|was|did|ran|saw|heard|knew|thought|said|told|null|true|false|empty|undefined|zero|same|slow|red|on|in|at|able|receive|arrive|see|hear|happen|appear|end up|show up|(?!embed)\w*[^e\W]ed|\w{3,}ing|\w*[^su\W]s)\b|get\b(?!.* before )|(?:load|work|finish|end|stop|return|fail|crash)\W*$)/i;

/** Orders with no word for how long they hold. Each captures what the order is about. */
const PLAIN = [
  /^(?:don['’]?t|do not) (?:use|add|write|put|commit|push(?: to)?|create|include|mock|import|leave|introduce|hard-?code|edit|modify|touch|log|run|deploy|merge|amend|rebase|install|mention|call|swallow) (.+)/i,
  /^(?:avoid(?: using)?|(?:only )?use|stick (?:to|with)) (?!cases?\b|of\b|.* for (?:more|help|details)\b)(.+)/i,
  /^(?:no (?:more )?|i (?:don['’]?t|do not) want (?:any )?)((?:[\w.-]+ )?(?:emojis?|emoticons|comments|docstrings|semicolons|console[ .]?log\w*|print statements|default exports|mocks|mocking|globals?|global \w+|magic \w+|abbreviations|inline \w+|new dep\w+|trailing \w+|co-?author\S*|em[- ]?dashes|force[- ]push\w*|merge commits|wildcard imports|type assertions|jargon|X)(?: (?:in|or|and|on|for|please|allowed|anywhere)\b.*|,.*)?)\W*$/i,
  /^(?:(?:make|be) sure (?:to|you)|remember to|(?:don['’]?t|do not) forget to) \w+ (.+)/i,
  /^make sure (?:that )?((?:all|every) (?:new )?.+)/i,
  /^((?:[\w-]+ )?\w+s) (?:should )?(?:go|belong) (?:in|under|next to) /i,
  /^(?!(?:it|this|that|there|you|we|they|i|\w+thing|\w+one) )((?:the )?(?:[\w-]+ )?[\w-]+) must (?:stay|remain|be (?:stored|kept|written|named|encrypted|(?:backwards?[- ])?compatible))\b/i,
  /^(?:write|keep|name|prefix|format|indent|sign|squash) ((?:all |every )?(?:[\w-]+ )?\w+s (?:in|under|below|with|short|small|before)\b.*)/i,
  /^(?:respond|reply|answer|talk|speak)(?: to)?(?: me)?(?: only)? in (\w+(?:ish|an|ese|ch|ic))\W*$/i,
  /^((?:(?:all|every|each|any) (?:[\w-]+ ){1,3}|(?:[\w-]+ ){0,2}\w+[^s\W]s ))(?:must|ha(?:ve|s) to)\b(?! pass\W*$| be (?:able|an? |the |\w+ing\b|broken|wrong|stale|flaky|down|out |off\b|corrupt)| have (?:been|\w+ed)\b)/i,
];
/** It holds for work that comes again and again. */
const RECURRING =
  /\b(?:(?:in|for|on) (?:(?:the|your|our|any|all) )?(?:commit messages|commits|PRs|pull requests|PR \w+s|replies|responses|answers|new code|code comments)|(?:(?:in|for|across) (?:our|the)|this) (?:\w+ )?(?:project|repo|repository|codebase)|(?:before|after|when) (?:you )?(?:commit|push|merg|releas|deploy|open\w* a P)\w*|(?:before|after) (?:every|each|any)|(?:every|each) time|whenever|anywhere|everywhere|by hand|yourself)\b/i;
/** It points at something in the work at hand. */
const POINTS =
  /\b(?:it|this|that|these|those|them|here|there|now|just|first|again|too|also|one|option|same|me|yours|anything|twice|when|if|after|\d+ ?px)\b/i;
const PARTICULAR =
  /^(?:an?|my|your|the (?:[\w-]+ )?\w+s)\b|\b[Tt]he (?!(?:[\w-]+ )?\w+s\b|(?:code|\w+end|database|API|standard library)\b)| (?:in|for|on) (?:X|[a-z]+[A-Z]|\S*(?:\w[._]\w|\(\))|line \d)/;

export const ONE_OFF =
  /\b(?:for now|this time|right now|today(?!['’]s)|yet|just this once|(?:in|for|during) this (?:task|pr|session|change|commit|step|run|turn|case|function|test|file|one))\b/i;
const REPORTED =
  /^(?!always|never|remember|from now on|i told you).*\b(?:says?|said|wrote|told|claims?|thinks|suggests?|reads|seems? to|appears? to|used to|wonder|maybe|what if)\b|^(?:why|how|what|does|did|is|are|can we|should)\b/i;
const RULE_LIST = /\b(?:rules|conventions|preferences|remember|from now on|going forward)\b/i;

/** `plain` is an order in general terms, which is a rule unless it came with a task that it may be a part of. */
export function forceOf(sentence: Sentence): "rule" | "plain" | undefined {
  const text = unquoted(direct(sentence.text));
  if (isQuestion(text) || text.endsWith(":") || ONE_OFF.test(text) || REPORTED.test(text)) return undefined;
  if (sentence.depth > 0 && RULE_LIST.test(sentence.under)) return "rule";
  const order = ALWAYS.exec(text)?.[1];
  if ((order && !NO_ORDER.test(order)) || [...LASTING, ...RULES].some((form) => form.test(text))) return "rule";
  const object = PLAIN.map((form) => form.exec(text)?.[1]).find(Boolean);
  if (!object) return undefined;
  if (RECURRING.test(text)) return /^(?:it|th(?:is|at|em|ese|ose))\b/.test(object) ? undefined : "rule";
  if (POINTS.test(object) || / but /.test(text)) return undefined;
  // "Use main" and "use sudo" steer the step at hand.
  if (/^use /i.test(text) && /^[a-z\d]+\W*$/.test(object) && !isRival(object.replace(/\W/g, ""))) return undefined;
  const general = /^remember to|\b(?:for|in|on) (?:all|every|any)\b/i.test(text) || !PARTICULAR.test(object);
  return general && !/^(?:the|these|those) .*s (?:must|ha(?:ve|s) to)\b/i.test(text) ? "plain" : undefined;
}
