/**
 * The gate for all events, from hooks and transcripts alike: off switches, excluded projects, skipped tools, scrubbing.
 * Whether an event was forgotten is checked in the journal instead, because tombstones are in the database.
 */
import type { Draft } from "../core/event.ts";
import type { Delivery } from "../hosts/host.ts";
import { log } from "../log/log.ts";
import { clean } from "../privacy/clean.ts";
import { matchesGlob, whyExcluded } from "../privacy/exclusion.ts";
import { inheritMarks, loadMarks, type Marks, markOff, saveMarks, union } from "../privacy/marks.ts";
import { learnUnnamedSecret, notePrivateText } from "../privacy/repeats.ts";
import type { Settings } from "../settings/all.ts";
import type { Entry } from "./journal.ts";
import { type Folder, makeLocator } from "./locate.ts";
import { withoutOwnOutput } from "./own-output.ts";

/** Admits the drafts of a session in order, updating its marks as it goes. */
export type Gate = (draft: Draft, marks: Marks) => Entry | "excluded" | "skipped tool" | "private";

function dropSkippedTools(draft: Draft, { skipTools }: Settings): Draft | undefined {
  const { call } = draft;
  if (!call) return draft;
  const kept = !skipTools.some((pattern) => matchesGlob(pattern, call.tool)) && withoutOwnOutput(call, draft.text);
  return kept ? { ...draft, ...kept } : undefined;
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
    return verdicts.getOrInsertComputed(key, () => whyExcluded(folder, settings, { ignoreOptIn }) !== undefined);
  };

  return (raw, marks) => {
    const { place, touched, draft } = locateEvent(raw);
    notePrivateText(draft, marks);
    learnUnnamedSecret(draft, marks);
    if (touched[0] && isExcluded(touched[0])) return "excluded";
    const call = draft.call && draft.ref ? [Bun.hash.xxHash32(draft.ref)] : [];
    // Opt-in applies only to the event's own project, so that an opted-in project may still read /etc/hosts.
    const reachesExcluded = touched.some((at) => isExcluded(at, at.root !== place.root));
    if (reachesExcluded || call.some((id) => marks.refused?.includes(id))) {
      // Drop the agent's replies until the next prompt, since they may repeat what it saw in the excluded folder.
      Object.assign(marks, { hush: marks.hush ?? "replies", tainted: true, refused: union(marks.refused, call) });
      return "excluded";
    }
    const wanted = dropSkippedTools(draft, settings);
    if (!wanted) return "skipped tool";
    const kept = dropPrivateEchoes(wanted, marks);
    // A time in the future is capped at now, or the event would rank as the newest until that day.
    return kept ? { draft: { ...clean(kept, marks), time: Math.min(kept.time, Date.now()) }, place } : "private";
  };
}

/** A hook's entries, with the session's marks loaded before and saved after. Undefined when `mem` is switched off. */
export async function admitDelivery(delivery: Delivery, settings: Settings): Promise<Entry[] | undefined> {
  const { host, session, cwd, drafts, occasions } = delivery;
  // MEM_CHILD is set for the agents that `mem` itself starts, whose sessions must not be recorded.
  if (process.env.MEM_CHILD) return undefined;
  if (settings.disabled && session) markOff(host, session);
  if (settings.disabled) return undefined;
  if (!drafts[0]) return [];

  const [gate, marks] = [openGate(settings), loadMarks(host, session)];
  const before = JSON.stringify(marks);
  const origin = Bun.hash.xxHash32(`${host} ${cwd}`);
  const transcripts = drafts[0].transcript && !drafts[0].agent ? [drafts[0].transcript] : undefined;
  if (marks.damaged) log("error", "private marks", `those of session ${session} were damaged, and are learned again`);
  if (occasions.some((at) => at.on === "start" && at.source === "fork")) inheritMarks(marks, origin);
  if (marks.expired && marks.transcripts?.length !== 0 && drafts.some(({ text, call }) => text || call)) {
    marks.transcripts = union(transcripts, marks.transcripts);
    if (marks.transcripts) (await import("./relearn.ts")).relearnMarks(gate, host, marks);
  }
  const entries = drafts.map((draft) => gate(draft, marks)).filter((entry) => typeof entry !== "string");
  const hasHashes = marks.words ?? marks.turnWords ?? marks.secrets;
  if (hasHashes) Object.assign(marks, { origin, transcripts: marks.transcripts ?? transcripts });
  // Except at a tool call, unchanged hashes are saved too: the file's time shows when the session was last active.
  if (JSON.stringify(marks) !== before || marks.damaged || (hasHashes && !drafts[0].call))
    saveMarks(host, session, marks, { ended: drafts.some(({ kind }) => kind === "end") });
  return settings.provider === "builtin" ? entries : entries.map((entry) => ({ ...entry, refine: true }));
}
