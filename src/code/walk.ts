import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import ignore from "ignore";
import { attempt, MemError } from "../core/errors.ts";
import { readText } from "../core/files.ts";
import { formatCount } from "../core/text.ts";
import { findLanguage } from "./languages.ts";

const MAX_FILES = 100_000;
const MAX_ENTRIES = 1_000_000;
const LIMITS = `${formatCount(MAX_FILES)} source files or ${formatCount(MAX_ENTRIES)} entries`;

/** Skipped even where no `.gitignore` says so. */
const SKIPPED_FOLDERS = new Set([".git", "node_modules", ".venv", "__pycache__"]);

type IsIgnored = (path: string) => boolean;
const ignoreNothing: IsIgnored = () => false;

/** Adds the rules of an ignore file in the folder `prefix`. Where they say nothing of a path, the outer ones decide. */
function addIgnoreFile(root: string, prefix: string, file: string, outer: IsIgnored): IsIgnored {
  const path = join(root, prefix, file);
  // The size is checked first, because `lstat` throws for a path under a worktree's `.git`, which is a file.
  if (!Bun.file(path).size || !lstatSync(path).isFile()) return outer;
  const rules = ignore({ ignorecase: false, allowRelativePaths: true }).add(readText(path) ?? "");
  return (given) => {
    const { ignored, unignored } = rules.test(given.slice(prefix.length));
    return ignored || (!unignored && outer(given));
  };
}

/**
 * The source files under a folder of the project that git would not ignore, relative to `root`. Links are not
 * followed. git itself is not run, because a repository's configuration can make it run other programs.
 */
export function listSourceFiles(root: string, folder: string): string[] {
  const files: string[] = [];
  const target = folder && `${folder}/`;
  let seen = 0;

  function visit(prefix: string, outer: IsIgnored): void {
    const isIgnored = addIgnoreFile(root, prefix, ".gitignore", outer);
    if (prefix.length < target.length) {
      const next = target.slice(0, target.indexOf("/", prefix.length) + 1);
      // A folder that was asked for by name is searched even if it is ignored.
      visit(next, isIgnored(next) ? ignoreNothing : isIgnored);
      return;
    }
    // A folder that cannot be read has nothing to search.
    for (const entry of attempt(() => readdirSync(join(root, prefix), { withFileTypes: true })) ?? []) {
      const path = prefix + entry.name;
      if (entry.isFile() && findLanguage(path) && !isIgnored(path)) files.push(path);
      if (entry.isDirectory() && !SKIPPED_FOLDERS.has(entry.name) && !isIgnored(`${path}/`))
        visit(`${path}/`, isIgnored);
      if (++seen > MAX_ENTRIES || files.length > MAX_FILES)
        throw new MemError(`${join(root, folder)} has over ${LIMITS}; search one of its folders`);
    }
  }

  visit("", addIgnoreFile(root, "", ".git/info/exclude", ignoreNothing));
  return files.sort();
}
