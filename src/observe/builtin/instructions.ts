/** The user's standing instructions. A false one is briefed forever, so each form below must leave little doubt. */

import type { Observation } from "../../core/memory.ts";
import { observation } from "./observation.ts";
import { type Sentence, sentencesOf } from "./prose.ts";
import { answersOf, type Scene } from "./scene.ts";
import { bare, direct, finished, isQuestion, TITLE_CHARS, unquoted } from "./sentence.ts";
import { contentWords, hasSubstance, topicOf } from "./words.ts";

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
  /(?:^|[,;:] |\b(?:please|and|but|to) )(?:always|never(?: ever)?) (?!mind\b|the |an? |been|seen|had|got|was|did|ran|saw|heard|knew|thought|said|told|(?!embed)\w*[^e\W]ed\b|\w{3,}ing\b|\w*[^su\W]s\b|null|true|false|empty)[a-z]/i,
  /\b(?:we|you) (?:should|must|have to|need to|are to) (?:always|never)\b|\b(?:don['’]?t|do not) (?:you )?ever\b|^under no circumstances/i,
  /^(?:we|i) (?:always|never) (?:use|run|write|commit|push|deploy|squash|rebase|merge|put|keep|name|want|edit|work|test|release)\b/i,
  /^(?:(?:in|for) (?:this|our) \w+,? )?(?:we|(?:this|our) (?:project|repo|repository|codebase|team)) (?:only )?(?:uses?|prefers?) .{1,80}(?:\b(?:not|never|instead of|rather than)\b|(?:here|in this \w+|everywhere)\W?$)/i,
  /^(?:in|for) (?:this|our) (?:project|repo|repository|codebase|team),? (?:we |use |only |don['’]?t |do not )|^we (?:don['’]?t|do not) use \S+(?: here| in this \w+|\W?$|,)/i,
  /^(?:only )?use [\w.+-]+(?: (?:for|as) [\w ]{1,30})?,? (?:not|never) [\w.+-]+(?: for \w+| here| in this \w+)?\W?$/i,
  /^(?:don['’]?t|do not) .{1,100}(?:unless i|without (?:asking|my|checking with)|ever again|, ever)\b|^(?:don['’]?t|do not) use [\w.+-]+[,;] use [\w.+-]+(?: instead)?\W?$/i,
  /^important: (?:don['’]?t|do not|only) |^i (?:already )?told you (?:not to|never to|to (?:always|never|stop)) |^(?:only )?use .{1,60} (?:in|for) this (?:project|repo|repository|codebase)\b/i,
  /^stop (?:using|adding|writing|putting|asking|committing|creating) (?!the |this |that )/i,
  /^(?:i )?(?:(?:always |generally |strongly )?prefer (?!th(?:is|at|e)\b|it\b|option)|(?:hate|don['’]?t like) (?:it )?when you)|^our (?:\w+ )?(?:convention|rule|policy|standard|style) is\b/i,
  /^(?:whenever|every time|each time|any ?time) you [^,]{1,80}, (?!it |the |i |you |we |there )|\b(?:before|after) (?:every|each|any) (?:commit|push|release|deploy|merge|PR)\W?$/i,
  /^(?:(?:all|every|our) )?(?:new )?(?:commits?|commit messages?|PRs?|pull requests?|branch(?:es| names)|migrations?|code|comments|tests|secrets|dates|timestamps) (?:must|should (?:always|never))\b/i,
  // "Always" and "never" count only with an imperative, as they also open complaints: "siempre falla".
  /^(?:siempre|nunca|jamás|sempre) (?:us[ae]s?|utili[zc][ae]s?|ejecut[ae]s?|escrib[ae]s?|haz|hagas|execute|rode|faça|escreva|respond[ae]|edites?|subas)[ ,]|^(?:us[ae]|utili[sz]{1,2}[ae]z?|ejecuta|lancez?|fais|écris|réponds|esegui|verwende|benutze|nutze|schreibe?|führe|antworte|gebruik) (?:\S+ ){0,3}(?:siempre|sempre|toujours|immer|nie|niemals|altijd|nooit)\b|^(?:ne |n['’])\S+ jamais|^toujours \S+(?:er|ir|re) |^non \S+re mai|^(?:bitte )?(?:immer|niemals) (?!wenn|noch|wieder).{1,80}en\W?$/i,
  /^(?:всегда|никогда не) \S+(?:й|йте|и|ите|ь) |^请?(?:始终|总是|永远|一律)(?:使用|用|不要|别)|^(?:绝对|千万)(?:不要|别)|(?:常に|必ず|絶対に).{1,60}(?:ください|こと|ないで|使って)|(?:항상|절대).{1,60}(?:세요|해줘|하지 ?마|해라|할 것)/i,
];

const ONE_OFF =
  /\b(?:for now|this time|right now|today(?!['’]s)|yet|just this once|(?:in|for|during) this (?:task|pr|session|change|commit|step|run|turn|case|function|test|file))\b/i;
const REPORTED =
  /^(?!always|never|remember|from now on|i told you).*\b(?:says?|said|wrote|told|claims?|suggests?|reads|seems? to|appears? to|used to|wonder|maybe|what if)\b|^(?:why|how|what|does|did|is|are|can we|should)\b/i;
/** "Make it always retry" and "it loads and never returns" are about the program. */
const ABOUT_THE_PROGRAM =
  /^(?:it|this|that|the|an?|they|we (?!should|must|need|have|use|want)|make (?!sure)|change|fix|update|add|write|implement|create)\b.*\b(?:to|and|but) (?:always|never)\b/i;
const RULE_LIST = /\b(?:rules|conventions|preferences|remember|from now on|going forward)\b/i;

/** Choices that exclude each other, so that naming one replaces a rule that named another. */
const RIVALS: Record<string, RegExp> = {
  "js-package-manager": /^(?:p?npm|yarn|bun)$/,
  "python-package-manager": /^(?:pip|uv|poetry|pipenv|conda)$/,
  "js-test-runner": /^(?:jest|vitest|mocha)$/,
  indentation: /^(?:tabs?|spaces?|indent\w*)$/,
};
const IMPLIED_BY_CHOICE = /^(?:packages?|managers?|dependencies|deps|install\w*|switch\w*|two|four)$/;

function isStanding(sentence: Sentence): boolean {
  const text = unquoted(direct(sentence.text));
  if (isQuestion(text) || text.endsWith(":") || ONE_OFF.test(text) || REPORTED.test(text)) return false;
  if (sentence.depth > 0 && RULE_LIST.test(sentence.under)) return true;
  return (
    LASTING.some((form) => form.test(text)) || (!ABOUT_THE_PROGRAM.test(text) && RULES.some((form) => form.test(text)))
  );
}

/** What a rule is about, whichever way it rules. A ban keeps its exact words, since bans add up and choices replace. */
function subjectOf(rule: string): string {
  const core = rule.replace(/\b(?:because|since|so that|otherwise)\b.*| [—–-] .*/i, "");
  const isBan =
    /^(?:[^,]{0,20},? )?(?:never|don['’]?t|do not|stop)\b/i.test(core) &&
    !/^(?:always |only )?use\b|, (?:always |only )?use\b/i.test(core);
  if (isBan) return `instruction:${topicOf(core)}`;
  const words = contentWords(core).filter((word) => !/^\d+$/.test(word));
  const named = words.map((word) => Object.keys(RIVALS).find((name) => RIVALS[name]?.test(word)) ?? word);
  const isChoice = named.some((word) => Object.hasOwn(RIVALS, word));
  return `instruction:${topicOf(named.filter((word) => !isChoice || !IMPLIED_BY_CHOICE.test(word)).join(" "))}`;
}

/** The rule, with the sentence before it when it says only "never do that", and with a reason that follows it. */
function wording(sentences: Sentence[], index: number): string {
  const [before, sentence, after] = [sentences[index - 1], sentences[index], sentences[index + 1]];
  const rule = finished(direct(sentence?.text ?? "").replace(/^remember(?: that| this:|[:,]) /i, ""));
  if (!hasSubstance(rule, 1) || /\b(?:do|does|doing|like) (?:that|this|it)\b/i.test(rule)) {
    return before && hasSubstance(before.text, 2) ? `${finished(bare(before.text))} ${rule}` : "";
  }
  const explains =
    after &&
    after.line === sentence?.line &&
    /^(?:it|they|because|otherwise|use|that)\b/i.test(after.text) &&
    !isStanding(after);
  return explains && rule.length + after.text.length < TITLE_CHARS ? `${rule} ${finished(after.text)}` : rule;
}

export function instructions(scene: Scene): Observation[] {
  const sentences = [
    ...scene.speech.own,
    ...answersOf(scene).flatMap(({ answer, event }) => sentencesOf(answer, event)),
  ];
  return sentences.flatMap((sentence, index) => {
    const title = isStanding(sentence) ? wording(sentences, index) : "";
    if (!title) return [];
    const subject = subjectOf(hasSubstance(sentence.text, 1) ? bare(sentence.text) : title);
    return observation({
      role: "instruction",
      type: "decision",
      title,
      concepts: ["pattern"],
      evidence: [sentence.event],
      provenance: "user",
      weight: 0.95,
      subject,
    });
  });
}
