/** Adds mem's entries to the text of a host's settings file, and takes them out. Each edit is checked by parsing it. */
import { extname } from "node:path";
import { ParseError } from "toml-eslint-parser";
import { errorMessage, MemError } from "../core/errors.ts";
import { readUserFile } from "../core/user-files.ts";
import type { Json } from "../hosts/loose.ts";
import { isOnlyComments, jsonSyntax } from "../settings/syntax/json.ts";
import { appendLines, nest, type Path, type Syntax } from "../settings/syntax/splice.ts";
import { toml } from "../settings/syntax/toml.ts";
import { yaml } from "../settings/syntax/yaml.ts";
import type { Entry, SettingsPart } from "./parts.ts";

type Container = Record<string | number, unknown>;
type SettingsFile = Pick<SettingsPart, "file" | "json5">;
export type Verb = "add" | "remove";

const isContainer = (value: unknown): value is Container => typeof value === "object" && value !== null;
const countItems = (value: unknown): number => Object.keys(isContainer(value) ? value : {}).length;
const isEmpty = (value: unknown): boolean => value === null || (isContainer(value) && countItems(value) === 0);

function valueAt(data: unknown, path: Path): unknown {
  return path.reduce((value, key) => (isContainer(value) ? value[key] : undefined), data);
}

/** Formats differ in whether an empty container can be written, so comparisons leave those out. */
function withoutEmpties(value: unknown): unknown {
  if (!isContainer(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, withoutEmpties(inner)]);
  const kept = entries.filter(([, inner]) => !isEmpty(inner));
  return Array.isArray(value) ? kept.map(([, inner]) => inner) : Object.fromEntries(kept);
}

/** A copy of `data` with the value at `path` set, or removed when it is undefined. */
function withValue(data: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  const inner = withValue(valueAt(data, [key]), rest, value);
  const kept = inner === undefined ? [] : [inner];
  if (typeof key === "number") return (Array.isArray(data) ? data : []).toSpliced(key, 1, ...kept);
  const { [key]: _old, ...others } = isContainer(data) ? data : {};
  return inner === undefined ? others : { ...others, [key]: inner };
}

function listStrings(value: unknown): string[] {
  if (isContainer(value)) return Object.values(value).flatMap(listStrings);
  return typeof value === "string" ? [value] : [];
}

/** Whether a settings value runs `mem hook` or `mem mcp`, whatever the executable's folder. */
function runsMem(value: unknown): boolean {
  const strings = listStrings(value);
  if (strings.some((text) => /(^|[\\/])mem(\.exe)?['"]? hook /.test(text))) return true;
  const isVerb = (text: string): boolean => text === "hook" || text === "mcp";
  return strings.some((text) => /(^|[\\/])mem(\.exe)?$/.test(text)) && strings.some(isVerb);
}

const SYNTAXES: Record<string, Syntax> = { ".toml": toml, ".yaml": yaml, ".yml": yaml };

export const isJson = (file: string): boolean => !(extname(file) in SYNTAXES);

function chooseSyntax({ file, json5 }: SettingsFile): Syntax {
  return SYNTAXES[extname(file)] ?? jsonSyntax(json5 ? "json5" : "jsonc");
}

function parseSettings(part: SettingsFile, text: string): unknown {
  try {
    return text.trim() ? chooseSyntax(part).parse(text) : null;
  } catch (cause) {
    const line = cause instanceof ParseError ? ` (line ${cause.lineNumber})` : "";
    throw new MemError(`${part.file} cannot be parsed: ${errorMessage(cause)}${line}`, { cause });
  }
}

/** Null when the file is empty or missing. */
export function readSettings(part: SettingsFile): Json {
  return parseSettings(part, readUserFile(part.file)?.replace(/^\ufeff/, "") ?? "") as Json;
}

/** Where the entry is in the settings now, and the value that should be there. */
export function findEntry(data: unknown, entry: Entry): { path: Path; wanted: unknown } | undefined {
  const isOurs = (value: unknown): boolean =>
    (runsMem(value) || Bun.deepEquals(value, entry.value)) &&
    (!entry.event || valueAt(value, ["event"]) === entry.event);
  const found = valueAt(data, entry.path);
  if (!entry.listed) {
    const claimed = found !== undefined && (isOurs(found) || !runsMem(entry.value));
    return claimed ? { path: entry.path, wanted: entry.value } : undefined;
  }
  const index = Array.isArray(found) ? found.findIndex(isOurs) : -1;
  if (index < 0) return undefined;
  const path = [...entry.path, index];
  // Hosts add the user's own hooks to a group that has the same matcher.
  const group = valueAt(found, [index, "hooks"]);
  if (!Array.isArray(group) || group.length < 2) return { path, wanted: entry.value };
  return { path: [...path, "hooks", group.findIndex(isOurs)], wanted: valueAt(entry.value, ["hooks", 0]) };
}

/** `empties` records each container that was empty before mem added to it, so that a removal keeps the container. */
export function editEntries(part: SettingsPart, verb: Verb, original: string, empties: Container): string {
  const syntax = chooseSyntax(part);
  const nameInEmpties = (path: Path): string => `${part.file}#${path.join(".")}`;
  const bom = original.startsWith("\ufeff") ? "\ufeff" : "";
  const newline = original.includes("\r\n") && !/(?<!\r)\n/.test(original) ? "\r\n" : "\n";
  let text = original.slice(bom.length).replaceAll(newline, "\n");
  let data = parseSettings(part, text);
  // JSON that holds only comments has no brackets to add to.
  if (verb === "add" && data === null && isJson(part.file) && isOnlyComments(text)) {
    data = part.blank ?? {};
    text = appendLines(text, JSON.stringify(data));
  }

  function set(path: Path, value: unknown): void {
    try {
      const expected = withValue(data, path, value);
      text = syntax.edit(text, path, value);
      data = syntax.parse(text);
      if (!Bun.deepEquals(withoutEmpties([data]), withoutEmpties([expected]))) throw new Error("other values changed");
    } catch (cause) {
      throw new MemError(`${part.file} has a layout at "${path.join(".")}" that mem cannot edit safely`, { cause });
    }
  }

  /** Changes only the values that differ, so the entry keeps its place and whatever the user added to it. */
  function update(path: Path, wanted: unknown): void {
    const found = valueAt(data, path);
    if (Bun.deepEquals(found, wanted)) return;
    const isLeaf = !isContainer(wanted) || (Array.isArray(wanted) && !wanted.some(isContainer));
    if (isLeaf || !isContainer(found)) set(path, wanted);
    else if (Array.isArray(wanted)) for (const [i, inner] of wanted.entries()) update([...path, i], inner);
    else for (const [key, inner] of Object.entries(wanted)) update([...path, key], inner);
  }

  /** Adds a value, and the containers around it that are missing. */
  function create(path: Path, value: unknown): void {
    const parentPath = path.slice(0, -1);
    const parent = valueAt(data, parentPath);
    const inParent = nest(path.slice(-1), value);
    const fits = parent === null || (isContainer(parent) && Array.isArray(parent) === Array.isArray(inParent));
    const where = parentPath.length > 0 ? `"${parentPath.join(".")}"` : "the top level";
    if (isEmpty(parent) && text.trim()) empties[nameInEmpties(parentPath)] = parent;
    if (parent === undefined) create(parentPath, inParent);
    else if (parent === null && parentPath.length > 0) set(parentPath, inParent);
    else if (fits) set(path, value);
    else throw new MemError(`${part.file}: ${where} should be ${Array.isArray(inParent) ? "a list" : "an object"}`);
  }

  /** Removes a value, and the containers that mem made for it alone. */
  function remove(path: Path): void {
    const parentPath = path.slice(0, -1);
    const name = nameInEmpties(parentPath);
    const isLast = countItems(valueAt(data, parentPath)) <= 1;
    if (isLast && parentPath.length > 0 && !(name in empties)) remove(parentPath);
    else if (isLast && empties[name] === null) set(parentPath, null);
    else set(path, undefined);
    if (isLast) delete empties[name];
  }

  for (const entry of part.entries) {
    let ours = findEntry(data, entry);
    const present = valueAt(data, entry.path);
    if (verb === "remove") for (; ours; ours = findEntry(data, entry)) remove(ours.path);
    else if (ours) update(ours.path, ours.wanted);
    else if (entry.listed) create([...entry.path, countItems(present)], entry.value);
    else if (present === undefined) create(entry.path, entry.value);
    else throw new MemError(`${part.file}: "${entry.path.join(".")}" belongs to another program; rename it first`);
  }
  return bom + text.replaceAll("\n", newline);
}
