/** The one way in for events, from hooks and transcripts alike: off switches, excluded projects, skipped tools, scrubbing. */
import type { Draft } from "../core/event.ts";
import { clean } from "../privacy/clean.ts";
import { matchesGlob, whyExcluded } from "../privacy/exclusion.ts";
import { type Marks, union } from "../privacy/marks.ts";
import { learnPrivate } from "../privacy/repeats.ts";
import { hasPrivateSpan, withoutPrivateSpans } from "../privacy/scrub/private.ts";
import { noteUnnamed } from "../privacy/unnamed.ts";
import type { Settings } from "../settings/all.ts";
import type { Entry } from "./journal.ts";
import { type Folder, makeLocator } from "./locate.ts";
import { withoutOwn } from "./own-output.ts";

export type Refusal = "excluded" | "skipped tool" | "private";

/** Admits the drafts of a session in order, updating its marks as it goes. */
export type Gate = (draft: Draft, marks: Marks) => Entry | Refusal;

function dropSkippedTools(draft: Draft, { skipTools }: Settings): Draft | undefined {
  const { call } = draft;
  if (!call) return draft;
  const kept = !skipTools.some((pattern) => matchesGlob(pattern, call.tool)) && withoutOwn(call, draft.text);
  return kept ? { ...draft, ...kept } : undefined;
}

export function notePrivateText({ kind, text, call }: Draft, marks: Marks): void {
  if (kind === "prompt") Object.assign(marks, { hush: undefined, turnWords: undefined });
  const seen = call?.unkept?.content ?? text;
  // Only the user's tags are trusted when unpaired: output that mentions the tag would blank the rest of itself everywhere.
  if (!hasPrivateSpan(seen) || (kind !== "prompt" && !(/<private>/i.test(seen) && /<\/private>/i.test(seen)))) return;
  learnPrivate(marks, seen);
  if (kind !== "prompt") return;
  marks.hush = withoutPrivateSpans(text).trim() ? "replies" : "turn";
  marks.tainted = true;
}

/** The draft without what the agent may have repeated from something private. */
function dropPrivateEchoes(draft: Draft, { hush, tainted }: Marks): Draft | undefined {
  if (draft.kind === "compact") return tainted ? { ...draft, text: "" } : draft;
  if (!hush || ["prompt", "start", "stop", "end"].includes(draft.kind)) return draft;
  const prose = !draft.call || ["plan", "ask", "delegate"].includes(draft.call.action);
  return hush === "turn" || prose ? undefined : draft;
}

export function openGate(settings: Settings): Gate {
  const locateEvent = makeLocator();
  const verdicts = new Map<string, boolean>();
  const isExcluded = (folder: Folder, ignoreOptIn = false): boolean => {
    const key = `${settings.optIn && ignoreOptIn} ${folder.remote} ${folder.cwd}`;
    if (!verdicts.has(key)) verdicts.set(key, whyExcluded(folder, settings, { ignoreOptIn }) !== undefined);
    return verdicts.get(key) ?? true;
  };

  return (raw, marks) => {
    const { place, touched, draft } = locateEvent(raw);
    notePrivateText(draft, marks);
    noteUnnamed(draft, marks);
    if (touched[0] && isExcluded(touched[0])) return "excluded";
    const call = draft.call && draft.ref ? [Bun.hash.xxHash32(draft.ref)] : [];
    // Opting in is about where the work is. A project that is opted in may still read /etc/hosts.
    if (
      call.some((id) => marks.refused?.includes(id)) ||
      touched.some((at) => isExcluded(at, at.root !== place.root))
    ) {
      // The agent is about to talk about what it saw there.
      Object.assign(marks, { hush: marks.hush ?? "replies", tainted: true, refused: union(marks.refused, call) });
      return "excluded";
    }
    const wanted = dropSkippedTools(draft, settings);
    if (!wanted) return "skipped tool";
    const kept = dropPrivateEchoes(wanted, marks);
    // A time in the future would outrank everything until that day.
    return kept ? { draft: { ...clean(kept, marks), time: Math.min(kept.time, Date.now()) }, place } : "private";
  };
}
