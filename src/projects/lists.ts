/** The lists of excluded and included projects, as a user types them. */

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isListed, subjectOf } from "../privacy/exclusion.ts";
import { splitList } from "../settings/declare.ts";
import { requireKey, saveSettings } from "../settings/save.ts";
import { databasePath, openDatabase } from "../store/database.ts";
import { addressOf, listProjects, type Project } from "./projects.ts";

function knownProjects(): Project[] {
  if (!existsSync(databasePath())) return [];
  using db = openDatabase();
  return listProjects(db);
}

/** Hooks know neither this folder nor the labels in the database, so both become addresses. */
function resolveProjectList(typed: string | string[], note: (text: string) => void): unknown {
  const entries = Array.isArray(typed) ? typed : splitList(typed);
  if (!Array.isArray(entries)) return typed;
  const projects = knownProjects();
  return entries.flatMap((given) => {
    const entry = String(given).trim();
    if (/^\.\.?(?:[\\/]|$)/.test(entry)) return resolve(entry);
    const isMatch = (project: Project): boolean => isListed([entry], { ...subjectOf(project), name: "" });
    const labelled = projects.filter((p) => p.root && p.name.toLowerCase() === entry.toLowerCase() && !isMatch(p));
    if (entry && projects.length > 0 && labelled.length === 0 && !projects.some(isMatch))
      note(`"${entry}" matches no project that mem has seen so far; \`mem projects\` lists them.`);
    return labelled.length > 0 ? [entry, ...labelled.map(addressOf)] : entry;
  });
}

/** Saves a setting as a user typed it; `undefined` removes it. `note` is told of a listed project that is unknown. */
export function saveTyped(
  name: string,
  typed: string | string[] | undefined,
  note: (text: string) => void = () => {},
): void {
  const key = requireKey(name);
  const namesProjects = typed && (key === "excludedProjects" || key === "includedProjects");
  saveSettings({ [name]: namesProjects ? resolveProjectList(typed, note) : typed });
}
