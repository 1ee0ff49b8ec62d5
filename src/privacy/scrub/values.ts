/** Tells secrets from the other things that follow a secret's name: references, placeholders, types and code. */
import { isInList, type Suspicion } from "./names.ts";

const NOT_VALUES =
  " true false null nil none undefined yes no on off string str int number boolean bool any unknown object bytes text" +
  " void never required optional empty unset set missing hidden masked redacted placeholder example todo tbd" +
  " base64 utf-8 sha256 dummy n/a await new async function typeof this self include omit same-origin" +
  " inherit read write bearer basic value password secret token ";

/** A reference to a secret that is kept elsewhere, or a stand-in for one. */
export function isPlaceholder(value: string): boolean {
  if (value === "" || isInList(NOT_VALUES, value.toLowerCase())) return true;
  const variable = /^\\*\$(?:[{(]|\d$|env:|[A-Z_][A-Z\d_]*(?:$|\W)|[a-zA-Z_]+$)|^%\w+%$|^(?:op|vault):\/\//;
  const template = /^(?:(?!\{\w*\d[A-Za-z])[#%]?\{[{\w .[\]()'"]*(?:\}|$)|<[\w -]+(?:[>(]|$)|<%|%[sqvd(]|\/\/[gp]?$)/;
  const standIn =
    /^\W+$|^\[redacted|^[\w-]{0,12}(?:\.{3}|…|\*{3}|xxxx|^xxx)[x*.-]*\w{0,4}$|^your[-_ ]?[a-z]|[-_]here$|^(?:replace|insert)[-_]/i;
  // A dependency called `cookie` or `jsonwebtoken` has a version, a resource has a URN or an ARN, and YAML has tags.
  const descriptive =
    /^[~^>=]{0,2}\d{1,3}\.\d{1,3}\.\d{1,3}(?:-[a-z]{2,6}[.\d]{0,4})?$|^[ua]rn:[a-z]+:|^pk_(?:live|test)_|^![A-Za-z]+$/;
  // `[FILTERED]`, a protobuf field's number, the next alternative of a pattern, or Docker's `--secret id=…`.
  const syntax = /^\[[A-Za-z ]+\]$|^\d{1,3}$|^\|[a-z_]+\W?$|^(?:id|src|name)=/;
  return [syntax, descriptive, variable, template, standIn].some((pattern) => pattern.test(value));
}

function isPath(value: string): boolean {
  // A secret in base64 can start with a slash too, so a random-looking value is no path.
  if (value[0] === "/") return /^(?:\/[a-z._][\w.-]*){2,}$/.test(value) && !looksRandom(value);
  return /^(?:~|\.\.?)\/|^[A-Z]:\\|^https?:\/\/|^[\w/.-]+\.(?:pem|key|json|txt)$/.test(value);
}

/** "Enter your password", a status such as "not configured", or a name such as "OPENAI_API_KEY" or "SecretStr". */
function isLabel(value: string): boolean {
  if (!value.includes(" "))
    return /^[A-Z_]+_(?:KEY|TOKEN|SECRET|PASSWORD)$|^(?:[A-Z][a-z]+)+(?:Str|String|Bytes)$/.test(value);
  if (/\b(?:not|must|should|cannot|please|successfully|required|invalid|incorrect|failed|expired)\b/i.test(value))
    return true;
  return /password|token|\bkey/i.test(value) && /^[A-Z]|\b(?:your|the|an?|is|for|to|of)\b/.test(value);
}

/** Words joined as people join them, such as `next_token` or `userName`, unlike `hunter2` or `xKqTzP`. */
export function isWords(value: string): boolean {
  return !/[^A-Za-z_. :/-]|[a-z]{16}|[A-Z]{16}|[a-z][A-Z][a-z]?[A-Z].*[a-z][A-Z][a-z]?[A-Z]/.test(value);
}

/** 12 or more characters that keep switching between letters, digits or cases, or have a long run of hex or digits. */
export function looksRandom(value: string): boolean {
  if (value.length < 12 || /[^\w+/=:.,~!@#$%^&*-]/.test(value)) return false;
  const changes = value.match(/[A-Za-z]\d|[a-z][A-Z][a-z]?[A-Z\d]/g)?.length ?? 0;
  return changes >= (/[_.:/-]/.test(value) ? 3 : 2) || /[A-Za-z]{3}\d{6}|^[a-f\d]{32}/.test(value);
}

/** One word with letters and a digit or symbol. Not a name such as `shop-prod-4f2a`, a path, an address or a call. */
export function isPasswordLike(value: string): boolean {
  if (isScrambled(value)) return true;
  const slug = /^[a-z\d]+(?:[-_./:@]+[a-z\d]+)+$/.test(value) && /(?:^|[-_./:@])[a-z]{3,}(?:$|[-_./:@])/.test(value);
  const mixed = /[A-Za-z]/.test(value) && /\d|[!@#$%^&*]./.test(value);
  const isOther = slug || /\s|\w\(.*\)|^\/[\w.-]+\/[\w./-]+$/.test(value);
  return (mixed || looksRandom(value)) && !isOther && isSecret(value, "likely");
}

/** Letters of both cases, digits and symbols in no order, as a password generator makes them. */
export function isScrambled(value: string): boolean {
  if (value.length < 8 || /\s|^\\*\$[{(].*[})]$|^\$?\w+$|^\*\*.*\*\*$|\[redacted|[a-z]{6}/.test(value)) return false;
  const runs = value.match(/[A-Z]?[a-z]{2,}|[a-z]|[A-Z]+|\d+|[^A-Za-z\d]/g)?.length ?? 0;
  return runs >= value.length * 0.55 && /[a-z]/.test(value) && /[A-Z]/.test(value) && /[!@#$%^&*+=?~;}]/.test(value);
}

/** Whether a word has both cases, a digit and a symbol, as sign-up forms demand. */
export function meetsPasswordRules(word: string): boolean {
  return /^(?=.*[a-z])(?=.*[A-Z])(?=.*\d).+[!@#$%^&*]/.test(word) && !/%[\dA-F]{2}/.test(word);
}

/** Whether an unquoted value reads as source code. `next` is the text after it. */
export function isCode(value: string, next: string): boolean {
  if (isScrambled(value)) return false;
  if (/^[A-Za-z_][\w.]*[A-Za-z]{3}\((?:\w+[=(]|\d+\)|\$)/.test(value)) return true;
  // A literal, a call, an index or a generic type.
  if (/^[[{(]|^[&*!]*[A-Za-z_][\w.:?]*!?(?:\{\w+:|[([<{](?:$|["'`]|[\w.,:&*+[(<-]*(?:[)\]>}]|$)))/.test(value))
    return true;
  if (/^[A-Za-z_.]{4,}[([<]\D*$|^\/\^|^[a-z]+\|/.test(value)) return true;
  // A type in a declaration.
  if (/^(?:[A-Z][a-z]*\d{0,3})*[A-Z][a-z]{2,}$/.test(value) && /^[,;)]|^ [|=]/.test(next)) return true;
  if (looksRandom(value) || !/^[&*!@:]*[A-Za-z_][\w.:?]*!?$/.test(value)) return false;
  const continues = /^[,;)}]|^ [-+|&?=!<>{}]/.test(next);
  if (/[\w?](?:\.|::)[A-Za-z_]/.test(value)) return continues || !/\d!?$/.test(value);
  if (/^[A-Z]+(?:_[A-Z\d]+)+$/.test(value)) return true;
  const namesVariable = continues || /^[*&]|^(?:token|key)$|[a-z](?:Password|Token|Key|Secret)/.test(value);
  return namesVariable && isWords(value.replace(/^\W+/, ""));
}

/** Whether a literal is a secret, given how much its name suggests one. */
export function isSecret(value: string, suspicion: Suspicion): boolean {
  if (isScrambled(value)) return true;
  if (suspicion === "possible" ? !looksRandom(value) : suspicion === "likely" && !isNotWords(value)) return false;
  return !isPlaceholder(value) && !isPath(value) && !isLabel(value);
}

function isNotWords(value: string): boolean {
  return value.length >= 6 && !value.includes(" ") && !isWords(value) && !/^[\d.,_]{0,9}$/.test(value);
}
