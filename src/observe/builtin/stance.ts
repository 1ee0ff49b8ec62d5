/** What a rule, a decision or a stated fact is about, so that a later one can replace it. */

import { contentWords, stemsOf, topicOf } from "./words.ts";

const REASON = /,? (?:because|since|so that|so we|otherwise|as it)\b.*| [—–-] .*|[.!] .*|[.!]$/i;
const PREAMBLE =
  /^(?:(?:from now on|going forward|in future|important|decision|remember(?: to| that| this)?|keep in mind(?: that)?|note(?: that)?|(?:make|be) sure to|(?:in|for) (?:this|our) \w+|we (?:have )?\w+ed[^:,]{0,40}(?=:)|we|you|should|must|please)[,:]? )+/i;
const BAN = /^(?:never|don['’]?t|do not|stop|avoid|no|not)\b/i;

/** Choices that exclude each other, so that naming one replaces a rule that named another. */
const RIVALS: Record<string, RegExp> = {
  "js-package-manager": /^(?:p?npm|yarn|bun)$/,
  "python-package-manager": /^(?:pip|uv|poetry|pipenv|conda)$/,
  "js-test-runner": /^(?:jest|vitest|mocha)$/,
  "python-formatter": /^(?:black|ruff|yapf|autopep8)$/,
  "js-formatter": /^(?:prettier|biome|dprint)$/,
  "jvm-build": /^(?:maven|gradle)$/,
  indentation: /^(?:tabs?|spaces?|indent\w*)$/,
  quotes: /^(?:(?:single|double)-)?quot(?:es?|ed)$/,
  casing: /^(?:camel|pascal|snake|kebab)[_-]?case$/,
  language:
    /^(?:english|spanish|french|german|italian|portuguese|dutch|polish|swedish|russian|ukrainian|turkish|chinese|japanese|korean|british|american)$/,
};
const IMPLIED_BY_CHOICE =
  /^(?:packages?|managers?|dependencies|deps|install\w*|switch\w*|two|four|\d|single|double|strings?|writ(?:e|ten)|respond|reply|answer|speak|talk|spelling)$/;
/** A number of which only one can hold: a limit, or the version or port to use. */
const SETTING =
  /(?<=\b(?:under|below|within|at most|at least|than|max(?:imum)?(?: of)?|(?:use|target) [a-z.]+) )v?\d[\d.]*/gi;

function coreOf(text: string): string {
  return text.replace(REASON, "").replace(PREAMBLE, "");
}

function rivalryOf(word: string): string | undefined {
  return Object.keys(RIVALS).find((name) => RIVALS[name]?.test(word));
}

export function isRival(word: string): boolean {
  return rivalryOf(word) !== undefined;
}

/** The words with each choice named by its class. */
function classesOf(words: string[]): string[] {
  const named = words.map((word) => rivalryOf(word) ?? word);
  return named.some((word) => Object.hasOwn(RIVALS, word))
    ? named.filter((word) => !IMPLIED_BY_CHOICE.test(word))
    : named;
}

const STATEMENT =
  /^((?:[\w'’.-]+ ){1,5}?)(?:is|are|lives?|runs?|listens?|(?:has )?(?:moved|changed) to) (?:now |actually |located |stored |kept )*((?:(?:on|at|in|under) )?(?:port |version |called |named )?)(`[^`]+`|"[^"]+"|[A-Z]\w+(?: [A-Z\d][\w.]*)+|[^\s,]+)(?: now| instead)?(?:,? not .*)?$/;
const ATTRIBUTE =
  /\b(?:port|url|host|endpoint|domain|address|branch|region|\w*name|version|path|folder|directory|bucket|cluster|owner|lead|id|prefix|limit|timeout|timezone|deadline|command|email|called|named)s? $/i;
const QUALITY =
  /(?:ed|ing|able|ible|-only|ful)$|^(?:wrong|down|up|fine|slow|broken|right|correct|different|open|empty|free|busy|gone|null|ok|stale|private|public)$/i;

/** For "X is Y" where X has one Y at a time: its subject, and whether X is a setting such as a port or a name. */
export function factIn(text: string): { subject: string; isSetting: boolean } | undefined {
  const [, thing = "", place = "", value = ""] = STATEMENT.exec(coreOf(text)) ?? [];
  const topic = topicOf(thing + place);
  if (!topic || QUALITY.test(value) || /\b(?:always|never|if|when|that|this|error|result|output)\b/i.test(thing))
    return undefined;
  if (ATTRIBUTE.test(thing) || ATTRIBUTE.test(place)) return { subject: `fact:${topic}`, isSetting: true };
  const shape = place || value.includes("/") ? "place" : /^\d/.test(value) ? "number" : "name";
  return /[A-Z\d`"/._-]/.test(value) ? { subject: `fact:${topic} (${shape})`, isSetting: false } : undefined;
}

/** What a rule is about, whichever way it rules. A ban keeps its exact words, since bans add up and choices replace. */
export function subjectOf(rule: string): string {
  const core = coreOf(rule);
  if (!topicOf(core)) return `instruction:${core.toLowerCase()}`;
  if (BAN.test(core) && !/[,;] (?:always |only )?use\b/i.test(core)) return `instruction:${topicOf(core)}`;
  return (
    factIn(rule)?.subject ?? `instruction:${topicOf(classesOf(contentWords(core.replace(SETTING, ""))).join(" "))}`
  );
}

const CHOOSING =
  /\b(?:(?:decided|settled|agreed|standardi[sz]ed?)(?: on| to)?|opted(?: for| to)?|(?:go|going|went|stick|sticking) (?:with|to)|chose|chosen|picked|(?:switch|mov|migrat)(?:e|ed|ing)?(?: to)?|change of plans?|write|add|actually)\b/gi;
export const REPLACING =
  /\b(?:(?:switch|mov|migrat)\w* (?:\w+ )?from (.+?) to|replac\w+ (.+?) with|(?:drop|ditch)\w* (\S+),? (?:and (?:switch\w* to|use|mov\w+ to|go with)|for|in favou?r of)) /i;
const SCOPE = / (?:for|in|on|as|when|unless|without|before|after) ([^,;]*)/gi;

export interface Stance {
  wants: string[];
  rejects: string[];
  /** Where it applies: "for sessions", "in tests". */
  scope: Set<string>;
}

export function stanceOf(text: string): Stance {
  const core = coreOf(text)
    .replace(REPLACING, "not $1$2$3, ")
    .replace(/,? (?:instead of|rather than|over) /gi, ", not ")
    .replace(CHOOSING, "");
  const parts = core
    .replace(SCOPE, "")
    .split(/[,;:]| (?:and|but) (?=not|never|use)/)
    .map((part) => part.replace(/^(?:\s|we\b|i\b|['’]ve|['’]re|let['’]?s\b)+/i, ""));
  const named = (banned: boolean): string[] =>
    parts.flatMap((part) => (BAN.test(part) === banned && contentWords(part.replace(BAN, "")).join(" ")) || []);
  return { wants: named(false), rejects: named(true), scope: stemsOf(core.match(SCOPE)?.join(" ") ?? "") };
}

/** Whether both cannot hold. A narrower statement is an exception to a wider one, and leaves it standing. */
export function contradicts(newer: Stance, older: Stance): boolean {
  if (newer.scope.size > 0 && newer.scope.intersection(older.scope).size * 2 < newer.scope.size) return false;
  const meet = (some: string[], others: string[], same: (a: string, b: string) => boolean): boolean =>
    some.some((one) => others.some((other) => same(one, other)));
  const alike = (a: string, b: string): boolean => topicOf(a) === topicOf(b);
  const classOf = (text: string): string => classesOf(text.split(" ")).join(" ");
  const rivals = (a: string, b: string): boolean =>
    !alike(a, b) && Object.hasOwn(RIVALS, classOf(a)) && classOf(a) === classOf(b);
  return (
    meet(newer.rejects, older.wants, alike) ||
    meet(newer.wants, older.rejects, alike) ||
    (newer.scope.size === older.scope.size && meet(newer.wants, older.wants, rivals))
  );
}
