/** Stemming. The index stems English by itself, so this is for matching words in a text, and for other languages. */
import { stemmer as english } from "@orama/stemmers/english";

type Stemmer = { stemmer(word: string): string };

/** Each is loaded on first use, since most queries need none. */
const BY_SCRIPT: [RegExp, () => Stemmer][] = [
  [/^[а-я]+$/, () => require("@orama/stemmers/russian")],
  [/^[α-ω]+$/, () => require("@orama/stemmers/greek")],
];
/** A shorter stem is not used, since too many other words start with it. */
const MIN_LETTERS = 3;

/** Porter's stem of a folded word. The library also drops the letter before "ion", which FTS5 rightly keeps. */
export function stemEnglish(word: string): string {
  const stem = english(word);
  return /^[st]ion/.test(word.slice(stem.length)) ? word.slice(0, stem.length + 1) : stem;
}

/** The start that a folded Russian or Greek word shares with its other forms. */
export function stemByScript(word: string): string | undefined {
  if (word < "α") return undefined;
  const stem = BY_SCRIPT.find(([script]) => script.test(word))?.[1]().stemmer(word.replace(/σ$/, "ς"));
  return stem && stem.length >= MIN_LETTERS ? word.slice(0, stem.length) : undefined;
}

export const findStem = (word: string): string => stemByScript(word) ?? stemEnglish(word);

/** The start that a folded word shares with its other forms: `polic` for `policy`. */
export function findRoot(word: string): string {
  const stem = findStem(word);
  return stem.length > 2 && (!word.startsWith(stem) || /[ei]$/.test(stem)) ? stem.slice(0, -1) : stem;
}

/** Words and the short forms that programmers write for them, which neither a stemmer nor a general model knows. */
const SHORT_FORMS = `application app, argument arg, asynchronous async, attribute attr, authentication auth, benchmark bench,
binary bin, buffer buf, certificate cert, command cmd, configuration config cfg, connection conn, context ctx,
credential cred, database db, dependency dep, destination dest dst, development dev, directory dir folder,
documentation doc, environment env, executable exe, function func fn, image img, implementation impl, index idx,
information info, initialize initialise init, javascript js, kubernetes k8s, library lib, maximum max, memory ram,
message msg, minimum min, number num, package pkg, parameter param, password passwd, performance perf, postgresql postgres,
production prod, property prop, reference ref, regexp regex, repository repo, request req, response resp, source src,
specification spec, statistics stats, temporary temp tmp, transaction txn, typescript ts, utility util, variable var`;

/** The short and long forms of a word, or else of its singular: `repository` for `repos`. */
export function listShortForms(word: string): string[] {
  for (const form of [word, word.replace(/ies$/, "y").replace(/s$/, "")]) {
    const group =
      SHORT_FORMS.includes(form) && SHORT_FORMS.split(/,\s/).find((words) => ` ${words} `.includes(` ${form} `));
    if (group) return group.split(" ").filter((other) => other !== form);
  }
  return [];
}
