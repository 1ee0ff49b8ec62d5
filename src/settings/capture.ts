import { flag, list } from "./declare.ts";

/** A relative path would name another folder in each process. */
const PROJECTS = { pattern: /^(?!\.\.?(?:[\\/]|$))/, expects: "a list of names, remotes or absolute paths" };

/** What may be recorded. While one of these cannot be read, events wait in the spool instead of being judged. */
export const capture = {
  disabled: flag(false, { help: "Record nothing and inject nothing. As a variable, it switches one session off." }),
  excludedProjects: list([], {
    ...PROJECTS,
    help: "Projects to leave alone: globs, each tried on the folder's path, its parents, the project's name and its remote.",
  }),
  optIn: flag(false, { help: "Work only in the projects that includedProjects names." }),
  includedProjects: list([], {
    ...PROJECTS,
    help: "The projects to work in when optIn is on, written as for excludedProjects.",
  }),
  skipTools: list(["ListMcpResourcesTool", "SlashCommand", "Skill"], {
    help: "Tools whose calls are not recorded, as names or globs. mem's own tools are always skipped.",
  }),
};
