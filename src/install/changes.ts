/** Works out each file's new text from the parts, then writes all of the files or none. */
import { existsSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { errorMessage, MemError } from "../core/errors.ts";
import { listDir } from "../core/files.ts";
import { isLink, readUserFile, resolveLinks, writeUserFile } from "../core/user-files.ts";
import { editEntries, isJson, type Verb } from "./entries.ts";
import { type FilePart, type Part, type SettingsPart, SIGNATURE } from "./parts.ts";
import { type Receipt, readReceipt, saveReceipt } from "./receipt.ts";
import { editRules } from "./rules-files.ts";

/** A file's text is undefined while it does not exist. */
type Text = string | undefined;

export type Change = { file: string; roles: Set<Part["role"]>; before: Text; after: Text };

/** `receipt` is the one to save with the changes, and holds what a later uninstall must know. */
export type Plan = { changes: Change[]; receipt: Receipt };

function editOwnFile({ file, content }: FilePart, verb: Verb, text: Text): Text {
  const isOurs = text === undefined || text.includes(SIGNATURE);
  if (verb === "remove") return isOurs ? undefined : text;
  if (!isOurs) throw new MemError(`${file} was not written by mem; move it away first`);
  return content;
}

/** A file with no settings has its text saved in `empties`, and gets it back on removal. One mem made is deleted. */
function editSettings(part: SettingsPart, verb: Verb, text: Text, { empties }: Receipt): Text {
  const { file, entries } = part;
  const blank = isJson(file) ? `${JSON.stringify(part.blank ?? {}, null, 2)}\n` : "";
  const withoutSpaces = (some: string): string => some.replace(/\s/g, "");
  const isBlank = (some: string): boolean => ["", "{}", "[]", withoutSpaces(blank)].includes(withoutSpaces(some));
  if (verb === "add") {
    if (text === undefined || (isBlank(text) && entries.length > 0)) empties[file] = text;
    return editEntries(part, verb, text && !isBlank(text) ? text : blank, empties);
  }
  const after = text && editEntries(part, verb, text, empties);
  if (after === undefined || (after === text && entries.length > 0) || !isBlank(after)) return after;
  const original = empties[file];
  delete empties[file];
  if (typeof original === "string") return original;
  return isLink(file) ? after : undefined;
}

/** Reads and parses every file, and writes none. */
export function planChanges(parts: Partial<Record<Verb, Part[]>>, receipt: Receipt = readReceipt()): Plan {
  // Two hosts may reach one file through a link.
  const changes = new Map<string, Change>();
  for (const verb of ["remove", "add"] as const)
    for (const part of parts[verb] ?? []) {
      const { file, role } = part;
      const before = readUserFile(file);
      const change = changes.getOrInsert(resolveLinks(file), { file, roles: new Set(), before, after: before });
      const text = change.after;
      if ("entries" in part) change.after = editSettings(part, verb, text, receipt);
      else change.after = "content" in part ? editOwnFile(part, verb, text) : editRules(part, verb, text);
      if (change.after !== text) change.roles.add(role);
    }
  return { changes: [...changes.values()].filter(({ before, after }) => before !== after), receipt };
}

function writeOrDelete(file: string, text: Text): void {
  if (text === undefined) rmSync(file, { force: true });
  else writeUserFile(file, text);
}

/** Deepest first, so that a folder which held only other folders of ours goes too. */
function removeEmptyFolders(receipt: Receipt): void {
  const folders = [...new Set(receipt.folders)].sort((a, b) => b.length - a.length);
  for (const folder of folders) if (existsSync(folder) && listDir(folder).length === 0) rmdirSync(folder);
  receipt.folders = folders.filter((folder) => existsSync(folder));
}

export function applyPlan({ changes, receipt }: Plan): void {
  for (const [index, { file, after }] of changes.entries()) {
    try {
      for (let folder = dirname(file); !existsSync(folder); folder = dirname(folder)) receipt.folders.push(folder);
      writeOrDelete(file, after);
    } catch (cause) {
      for (const done of changes.slice(0, index)) writeOrDelete(done.file, done.before);
      removeEmptyFolders(receipt);
      throw new MemError(`${file} cannot be written, so no settings were changed: ${errorMessage(cause)}`, { cause });
    }
  }
  removeEmptyFolders(receipt);
  saveReceipt(receipt);
}
