/** A name and its value with only spaces or words between: flags, declarations and sentences. */
import { bareLength, JUDGED_CHARS, type Name, valueAt } from "./literals.ts";
import { listed } from "./names.ts";
import { lineBefore, matchAt, type Span } from "./spans.ts";
import { isCode, isSecret, looksRandom } from "./values.ts";

const WORDS_AFTER_FLAGS = " and or to is flag flags option for with in if was the as when ";
/** What comes before the name in a Dockerfile, a shell, `npm config set` or a netrc line. */
const DECLARATION = /(?:\bENV|\bsetx?(?: -\w+)?|setenv|#define|\blogin \S+) $/;
/** Endings of the words that describe a password: "required", "missing", "invalid", "too". */
const DESCRIBES = /(?:ed|ng|[ai]ble|ect|id|ent|ry|ly|al|ive|ure|en|ort|ak|nk|own|ere)$/;

function afterFlag(text: string, name: Name): Span[] {
  const word = matchAt(/[a-z]{1,8}\b/y, text, name.end + 1)?.[0] ?? "";
  return text[name.end + 1] === "-" || listed(WORDS_AFTER_FLAGS, word)
    ? []
    : valueAt(text, name.end + 1, name, "shell");
}

export function findInPhrase(text: string, name: Name): Span[] {
  if (name.text[0] === "-") return afterFlag(text, name);
  if (name.suspicion === "possible") return [];
  const phrase =
    /[ \t](?:\| |(?:is \w{1,12} )?for \S{1,40}: |(?:(?:for|of|on) (?:\S{1,40} ){1,4}?)?(is|was|are|to)(?: now| set to)?:? )?(["'`]?)((?:[^\s"'`\\]|\\(?![\\nr"])){0,160})/y;
  const [whole = "", verb, quote = "", word = ""] = matchAt(phrase, text, name.end) ?? [];
  const start = name.end + whole.length - word.length;
  const sure = name.suspicion === "sure";
  const stated = sure && verb !== undefined;
  // SQL has `PASSWORD 'value'`.
  const declared = sure && DECLARATION.test(lineBefore(text, name.start));
  const literal = declared || (quote && (name.text === "PASSWORD" || (stated && verb !== "to")));
  const words =
    stated &&
    /phrase|mnemonic/i.test(name.text) &&
    matchAt(/[a-z]{3,}(?: [a-z]{3,}){3,23}(?=$|[\r\n])/y, text, start)?.[0];
  if (words && !/\b(?:the|and|not|for|your|when|with|only|but|that)\b/.test(words))
    return [[start, start + words.length]];
  if (literal) return valueAt(text, start - quote.length, name, "shell");

  const value = word.replace(/[.,;:)]{1,3}$/, "");
  const password = (name.text.toLowerCase().includes("pass") && sure) || (/^pwd?$/i.test(name.text) && !!verb);
  const unusual =
    (/\d|[A-Za-z][!@#$%^&*]/.test(value) || looksRandom(value)) &&
    isSecret(value, stated || password ? "likely" : "possible") &&
    !isCode(value, "");
  const lastWord = password && verb === "is" && "\r\n".includes(text[start + word.length] ?? "\n");
  if (!unusual && !(lastWord && /^[A-Za-z]{6,}$/.test(value) && !DESCRIBES.test(value))) return [];
  return [[start, start + (word.length < JUDGED_CHARS ? value.length : bareLength(text.slice(start)))]];
}
