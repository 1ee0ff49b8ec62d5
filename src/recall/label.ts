/** Whether a memory may be told to an agent, and the caveats that are shown with it. */

import { BUILTIN, type Freshness, type Memory } from "../core/memory.ts";
import { estimateTokens } from "../core/text.ts";

/** The estimated tokens that reading the full record would cost. */
export function readTokens({ title, text, facts, files }: Memory): number {
  return estimateTokens([title, text, ...facts, ...files].join("\n"));
}

const STALE = { current: undefined, changed: "the code has changed since", gone: "the code is gone or moved" };

/** Reasons to doubt a memory, in the words that every interface uses. `elsewhere` is an unmerged branch. */
export function listCaveats(memory: Memory, freshness?: Freshness | null, elsewhere?: string | null): string[] {
  const replaced = memory.supersededBy ? `superseded by #${memory.supersededBy}` : "no longer current";
  return [
    memory.supersededAt !== null && replaced,
    freshness && STALE[freshness],
    elsewhere && `on branch ${elsewhere}`,
    memory.provenance === "teammate" && `from ${memory.author ?? "a teammate"}`,
  ].filter((caveat): caveat is string => Boolean(caveat));
}

/**
 * Whether a memory may be told unasked. False for rules, which the briefing lists separately. A built-in fact without
 * `proved` is a guess stored by release 0.1.0, so it is told only if the user has pinned or edited it.
 */
export function mayTell({ role, status, kind, observer, fields, pinned, editedAt }: Memory): boolean {
  if (status !== "current" || role === "rule") return false;
  if (pinned || editedAt) return true;
  return !fields.quotesForgotten && (observer !== BUILTIN || kind === "passage" || fields.proved === true);
}
