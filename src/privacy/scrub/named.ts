/** Secrets that a name gives away: that of a variable, field, header or flag, or that of the file they come from. */
import { findValue } from "./assignments.ts";
import { findColumn } from "./columns.ts";
import { findCredentialText, introducesContent, isCredentialFile } from "./credential-files.ts";
import { isInList, judgeName } from "./names.ts";
import { findIntroduced, findNearPassword } from "./phrases.ts";
import { followsEscape, isAlphanumeric, type Span } from "./spans.ts";

/** Every name that `judgeName` suspects holds one of these, and so do the paths of credential files in text form. */
const HINTS =
  "pass pwd _pw pw: pw= -pw secret token key auth cred cookie sessionid sessid salt _pat mnemonic psk" +
  " .env .npmrc .netrc .pypirc .tfvars .vars .pem .cnf .ssh/ .kube/ .docker/ .mem/";
export const NAME_HINTS = HINTS.split(" ").concat("pw ");
const NAME_CHARS = 80;
const KEY_KINDS = ["api", "secret", "access", "private", "license"];

function isNamePart(text: string, index: number): boolean {
  const code = text.charCodeAt(index);
  return isAlphanumeric(code) || code === 95 || code === 45 || code === 46;
}

function nameAround(text: string, index: number): Span {
  let start = index;
  let end = index;
  while (start > index - NAME_CHARS && isNamePart(text, start - 1) && !followsEscape(text, start)) start--;
  while (end < index + NAME_CHARS && isNamePart(text, end)) end++;
  // People write "API key" as two words.
  if (end - start === 3 && text[start - 1] === " " && text.slice(start, end).toLowerCase() === "key") {
    const before = text.slice(Math.max(0, start - 9), start - 1).toLowerCase();
    const kind = KEY_KINDS.find((word) => before.endsWith(word));
    if (kind) start -= kind.length + 1;
  }
  return [start, end];
}

function opensCredentialFile(text: string, start: number, end: number): boolean {
  const from = text[start - 1] === "/" ? nameAround(text, start - 1)[0] : start;
  const path = text.slice(from, text[end] === "/" ? nameAround(text, end + 1)[1] : end);
  return path.includes(".") && introducesContent(text, from) && isCredentialFile(path);
}

export function findNamedSecrets(text: string, hints: number[]): Span[] {
  const lists: Span[][] = [];
  let credentialFile = false;
  let from = 0;
  for (const index of hints) {
    if (index < from) continue;
    const [start, end] = nameAround(text, index);
    const name = text.slice(start, end);
    // Most hints are in names that nothing is assigned to.
    const bare = isInList(" key key. token. password. secret. ", name.toLowerCase());
    const suspicion = "=: \r\n\t\"'`\\<>]*?(%,;|)".includes(text[end] ?? "\n") ? judgeName(name) : undefined;
    const named = suspicion && { text: name, start, end, suspicion };
    const column = named && findColumn(text, named);
    const found = named && !column ? findValue(text, named) : [];
    lists.push(column ?? found);
    if (!column && found.length === 0 && (suspicion ?? bare)) {
      lists.push(findIntroduced(text, start, end));
      if (/pass|pw|cred/i.test(name)) lists.push(findNearPassword(text, start, end));
    }
    credentialFile ||= opensCredentialFile(text, start, end);
    from = found.at(-1)?.[1] ?? end;
  }
  if (credentialFile) lists.push(findCredentialText(text));
  return lists.flat();
}
