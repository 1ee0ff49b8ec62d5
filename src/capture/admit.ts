/** The one way in for events, from hooks and transcripts alike: off switches, excluded projects, skipped tools, scrubbing. */
import type { Draft } from "../core/event.ts";
import { clean } from "../privacy/clean.ts";
import { exclusionOf, matchesGlob, withoutOptIn } from "../privacy/exclusion.ts";
import { learnPrivate } from "../privacy/repeats.ts";
import { hasPrivateSpan, withoutPrivateSpans } from "../privacy/scrub/private.ts";
import { joined, type Secrecy } from "../privacy/secrecy.ts";
import { noteUnnamed } from "../privacy/unnamed.ts";
import type { Settings } from "../settings/all.ts";
import type { Entry } from "./journal.ts";
import { withoutOwn } from "./own-output.ts";
import { locator } from "./whereabouts.ts";

export type Refusal = "excluded" | "skipped tool" | "private";

/** Admits the drafts of a session in order, updating `secrecy` as it goes. */
export type Gate = (draft: Draft, secrecy: Secrecy) => Entry | Refusal;

/** Undefined for a call that is not recorded. */
function recorded(draft: Draft, { skipTools }: Settings): Draft | undefined {
  const { call } = draft;
  if (!call) return draft;
  const kept = !skipTools.some((pattern) => matchesGlob(pattern, call.tool)) && withoutOwn(call, draft.text);
  return kept ? { ...draft, ...kept } : undefined;
}

function notePrivacy({ kind, text, call }: Draft, secrecy: Secrecy): void {
  if (kind === "prompt") Object.assign(secrecy, { hush: undefined, turnWords: undefined });
  const seen = call?.unkept?.content ?? text;
  if (!hasPrivateSpan(seen)) return;
  // Only the user's tags are trusted this far: output that merely mentions the tag would blank the rest of itself everywhere.
  if (kind === "prompt" || (/<private>/i.test(seen) && /<\/private>/i.test(seen))) learnPrivate(secrecy, seen);
  if (kind !== "prompt") return;
  secrecy.hush = withoutPrivateSpans(text).trim() ? "replies" : "turn";
  secrecy.tainted = true;
}

/** The draft without what the agent may have repeated from something private. */
function hushed(draft: Draft, { hush, tainted }: Secrecy): Draft | undefined {
  if (draft.kind === "compact") return tainted ? { ...draft, text: "" } : draft;
  if (!hush || ["prompt", "start", "stop", "end"].includes(draft.kind)) return draft;
  const prose = !draft.call || ["plan", "ask", "delegate"].includes(draft.call.action);
  return hush === "turn" || prose ? undefined : draft;
}

export function openGate(settings: Settings): Gate {
  const whereabouts = locator();
  const verdicts = new Map<string, boolean>();
  const isExcluded = (subject: Parameters<typeof exclusionOf>[0] & { cwd: string }, rules: Settings): boolean => {
    const key = `${rules.optIn} ${subject.remote} ${subject.cwd}`;
    if (!verdicts.has(key)) verdicts.set(key, exclusionOf(subject, rules) !== undefined);
    return verdicts.get(key) ?? true;
  };
  // Opting in is about where the work is. A project that is opted in may still read /etc/hosts.
  const elsewhere = withoutOptIn(settings);

  return (raw, secrecy) => {
    const { place, touched, draft } = whereabouts(raw);
    notePrivacy(draft, secrecy);
    noteUnnamed(draft, secrecy);
    const call = draft.call && draft.ref ? [Bun.hash.xxHash32(draft.ref)] : [];
    if (touched[0] && isExcluded(touched[0], settings)) return "excluded";
    if (
      call.some((hash) => secrecy.refused?.includes(hash)) ||
      touched.some((at) => isExcluded(at, at.root === place.root ? settings : elsewhere))
    ) {
      // The agent is about to talk about what it saw there.
      Object.assign(secrecy, {
        hush: secrecy.hush ?? "replies",
        tainted: true,
        refused: joined(secrecy.refused, call),
      });
      return "excluded";
    }
    const foreign = recorded(draft, settings);
    if (!foreign) return "skipped tool";
    const kept = hushed(foreign, secrecy);
    // A time in the future would outrank everything until that day.
    return kept ? { draft: { ...clean(kept, secrecy), time: Math.min(kept.time, Date.now()) }, place } : "private";
  };
}
