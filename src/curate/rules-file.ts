/** A marked block of the project's rules in AGENTS.md or CLAUDE.md, for agents and teammates without `mem`. */
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MemError } from "../core/errors.ts";
import { quote } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import { pathIn } from "../core/place.ts";
import { readUserFile, resolveLinks, writeUserFile } from "../core/user-files.ts";
import { ruleText } from "../recall/rules.ts";

const BEGIN = "<!-- mem:rules:begin (rewritten by `mem rules write`) -->";
const END = "<!-- mem:rules:end -->";
const BLOCK = /<!-- mem:rules:begin .*-->[\s\S]*?<!-- mem:rules:end -->/;

/** The project's AGENTS.md, else its CLAUDE.md, else a new AGENTS.md. Refuses a link that leads outside the project. */
export function usualRulesFile(root: string): string {
  const path = ["AGENTS.md", "CLAUDE.md"].map((name) => join(root, name)).find(existsSync) ?? join(root, "AGENTS.md");
  if (pathIn(root, resolveLinks(path)) === undefined)
    throw new MemError(`${path} is a link to a file outside the project. Name the file to write it anyway`);
  return path;
}

/** Adds the block or refills it, oldest rule first. The rest of the file stays as it is. */
export function writeRules(path: string, rules: Memory[]): void {
  const text = readUserFile(path) ?? "";
  if (!BLOCK.test(text) && /<!-- mem:rules:/.test(text))
    throw new MemError(`${path} has only one of the block's two marks. Restore the other, or delete this one`);
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const items = rules.toReversed().map((rule) => `- ${quote(ruleText(rule)).replaceAll("<!--", "&lt;!--")}`);
  const block = [BEGIN, "## Rules", "", ...items, END].join(newline);
  const gap = text === "" ? "" : newline.repeat(text.endsWith("\n") ? 1 : 2);
  // Create it first with the default mode, since `writeUserFile` would make a new file private to this user.
  if (!existsSync(path)) writeFileSync(path, "");
  writeUserFile(path, BLOCK.test(text) ? text.replace(BLOCK, () => block) : text + gap + block + newline);
}
