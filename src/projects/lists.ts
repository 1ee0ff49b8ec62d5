/** The lists of excluded and included projects, as a user types them. */
import { existsSync } from "node:fs";
import { isListed } from "../privacy/exclusion.ts";
import { splitList } from "../settings/declare.ts";
import { databasePath, openDatabase } from "../store/database.ts";
import { formatAddress, listProjects, type Project } from "./projects.ts";
import { findProjectsByName, resolveTypedFolder } from "./typed.ts";

const lettersOnly = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/**
 * Splits at commas, and warns of each entry that matches no project. Hooks know neither the working folder nor the
 * names in the database, so both become addresses.
 */
export function parseProjectList(typed: string | string[]): { entries: unknown; warnings: string[] } {
  const given = [typed].flat().flatMap(splitList);
  if (!given.every((entry) => typeof entry === "string")) return { entries: typed, warnings: [] };
  using db = existsSync(databasePath()) ? openDatabase() : undefined;
  const projects = db ? listProjects(db) : [];
  const warnings: string[] = [];
  const entries = given.flatMap((untrimmed) => {
    const entry =
      (untrimmed.trim().startsWith(".") && resolveTypedFolder(untrimmed.trim(), process.cwd())) || untrimmed.trim();
    const isMatch = (project: Project): boolean => isListed([entry], project);
    const renamed = findProjectsByName(projects, entry).filter(
      (project) => (project.root ?? project.remote) && !isListed([entry], { ...project, name: "" }),
    );
    if (entry && projects.length > 0 && renamed.length === 0 && !projects.some(isMatch) && !existsSync(entry)) {
      const near = projects.find(({ name }) => lettersOnly(name) === lettersOnly(entry));
      const hint = near ? `. Did you mean "${near.name}"?` : "; `mem projects` lists them.";
      warnings.push(`"${entry}" matches no project that mem has seen so far${hint}`);
    }
    return [entry, ...renamed.map(formatAddress)];
  });
  return { entries: [...new Set(entries)], warnings };
}
