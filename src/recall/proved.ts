import { BUILTIN, fieldsOf } from "../core/facts.ts";
import type { Memory } from "../core/memory.ts";

/**
 * Whether a memory may be told unasked. Rules have a route of their own. The built-in observer of release 0.1.0 also
 * stored guesses, which lack the fields that proved facts have; they are told only if the user has vouched for them.
 */
export function mayTell(memory: Memory): boolean {
  const { role, status, kind, observer, fields } = memory;
  if (status !== "current" || role === "rule") return false;
  if (kind !== "observation" || observer !== BUILTIN || memory.pinned || memory.editedAt) return true;
  if (role === "fix") return fieldsOf(memory, "fix").ran !== undefined;
  return role === "todo" ? fieldsOf(memory, "todo").source !== undefined : Object.keys(fields).length > 0;
}
