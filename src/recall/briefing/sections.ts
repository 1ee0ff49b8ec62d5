import { BUILTIN, PULL_REQUEST, type Role, readFields } from "../../core/facts.ts";
import type { Memory } from "../../core/memory.ts";

/** The briefing's sections in their order, with their headings. */
export const SECTIONS = {
  rules: "The user's rules and notes",
  stopped: "Where work stopped",
  open: "Still open",
  traps: "Traps",
  commands: "Commands that work here",
  values: "Recent values",
  decisions: "Decisions in force",
  notes: "Notes",
};

export type Section = keyof typeof SECTIONS;

const BY_ROLE: Partial<Record<Role, Section>> = {
  todo: "open",
  gotcha: "traps",
  "dead-end": "traps",
  fix: "traps",
  command: "commands",
  value: "values",
  decision: "decisions",
};

/** For anything but a rule, a pin or a summary. */
export function chooseSection(memory: Memory): Section {
  if (memory.observer === BUILTIN && readFields(memory, "value").name === PULL_REQUEST) return "open";
  return (memory.role && BY_ROLE[memory.role]) ?? "notes";
}
