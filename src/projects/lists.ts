/** The lists of excluded and included projects: what a user types into them, and which projects they leave out. */
import { existsSync } from "node:fs";
import { isListed, whyExcluded } from "../privacy/exclusion.ts";
import type { Settings } from "../settings/all.ts";
import { splitList } from "../settings/declare.ts";
import { type Db, databasePath, openDatabase } from "../store/database.ts";
import { formatAddress, listProjects } from "./projects.ts";
import { findProjectsByName, resolveTypedFolder } from "./typed.ts";

/** The ids of the projects that must not leave the store. */
export function listWithheldProjects(db: Db, settings: Settings): number[] {
  return listProjects(db).flatMap((project) => (whyExcluded(project, settings) ? project.id : []));
}

const lettersOnly = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/**
 * Splits at commas, and warns of each entry that matches no project. Hooks match the list without this folder or the
 * database, so a relative path is made absolute, and a name known only to the database gets its address added.
 */
export function parseProjectList(typed: string | string[]): { entries: unknown; warnings: string[] } {
  const given = [typed].flat().flatMap(splitList);
  if (!given.every((entry) => typeof entry === "string")) return { entries: typed, warnings: [] };
  using db = existsSync(databasePath()) ? openDatabase() : undefined;
  const projects = db ? listProjects(db) : [];
  const warnings: string[] = [];
  const entries = given.flatMap((untrimmed) => {
    const text = untrimmed.trim();
    const entry = (text.startsWith(".") && resolveTypedFolder(text, process.cwd())) || text;
    const renamed = findProjectsByName(projects, entry).filter(
      (project) => (project.root ?? project.remote) && !isListed([entry], { ...project, name: "" }),
    );
    const isKnown = renamed.length > 0 || projects.some((project) => isListed([entry], project)) || existsSync(entry);
    if (entry && projects.length > 0 && !isKnown) {
      const near = projects.find(({ name }) => lettersOnly(name) === lettersOnly(entry));
      const hint = near ? `. Did you mean "${near.name}"?` : "; `mem projects` lists them.";
      warnings.push(`"${entry}" matches no project that mem has seen so far${hint}`);
    }
    return [entry, ...renamed.map(formatAddress)];
  });
  return { entries: [...new Set(entries)], warnings };
}
