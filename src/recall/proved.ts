import { BUILTIN } from "../core/facts.ts";
import type { Memory } from "../core/memory.ts";

/**
 * Whether a memory may be told unasked. Rules have a route of their own. The built-in observer of release 0.1.0 also
 * stored guesses, so what it made is told only if the user has pinned or edited it.
 */
export function mayTell({ role, status, kind, observer, fields, pinned, editedAt }: Memory): boolean {
  if (status !== "current" || role === "rule") return false;
  if (pinned || editedAt) return true;
  return !fields.quotesForgotten && (observer !== BUILTIN || kind === "passage" || fields.proved === true);
}
