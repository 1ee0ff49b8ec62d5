import { type Dirent, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import ignore, { type Ignore } from "ignore";
import { MemError } from "../core/errors.ts";
import { readText } from "../core/files.ts";
import { grouped } from "../core/text.ts";
import { findLanguage } from "./languages.ts";

const MAX_FILES = 100_000;
const MAX_ENTRIES = 1_000_000;

/** Skipped even where no `.gitignore` says so. */
const NEVER = new Set([".git", "node_modules", ".venv", "__pycache__"]);

/** The rules of one ignore file, and the folder that they are relative to. */
type Layer = { prefix: string; rules: Ignore };

function readIgnoreFile(root: string, prefix: string, file: string): Layer[] {
  const path = join(root, prefix, file);
  // A worktree's `.git` is a file, under which nothing can be looked up.
  if (!Bun.file(path).size || !lstatSync(path).isFile()) return [];
  return [{ prefix, rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(readText(path) ?? "") }];
}

/** The nearest ignore file with a verdict decides. */
function isIgnored(layers: Layer[], path: string): boolean {
  for (const { prefix, rules } of layers) {
    const { ignored, unignored } = rules.test(path.slice(prefix.length));
    if (ignored || unignored) return ignored;
  }
  return false;
}

/**
 * The source files under a folder of the project that git would not ignore, relative to `root`. Links are not
 * followed. git itself is not run, because a repository's configuration can make it run other programs.
 */
export function listSourceFiles(root: string, folder: string): string[] {
  const files: string[] = [];
  const target = folder && `${folder}/`;
  let seen = 0;

  function visit(prefix: string, outer: Layer[]): void {
    const layers = [...readIgnoreFile(root, prefix, ".gitignore"), ...outer];
    if (prefix.length < target.length) {
      const next = target.slice(0, target.indexOf("/", prefix.length) + 1);
      // A folder that was asked for by name is searched even if it is ignored.
      visit(next, isIgnored(layers, next) ? [] : layers);
      return;
    }
    for (const entry of listEntries(join(root, prefix))) {
      const path = prefix + entry.name;
      if (entry.isFile() && findLanguage(path) && !isIgnored(layers, path)) files.push(path);
      if (entry.isDirectory() && !NEVER.has(entry.name) && !isIgnored(layers, `${path}/`)) visit(`${path}/`, layers);
      if (++seen > MAX_ENTRIES || files.length > MAX_FILES)
        throw new MemError(
          `${join(root, folder)} has over ${grouped(MAX_FILES)} source files or ${grouped(MAX_ENTRIES)} entries; search one of its folders`,
        );
    }
  }

  visit("", readIgnoreFile(root, "", ".git/info/exclude"));
  return files.sort();
}

/** A folder that cannot be read has nothing to search. */
function listEntries(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
