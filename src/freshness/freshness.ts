/** Whether memories still hold in a checkout. Hooks call this, so parsing and git are left to `refresh.ts`. */
import { hashText, judgeByText, stripLayout } from "../code/probe.ts";
import { readRefs } from "../code/refs.ts";
import { stampFile, tryReadSource } from "../code/source.ts";
import type { Freshness, Memory } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import { findCheckout, findProject, projectById } from "../projects/projects.ts";
import type { Db } from "../store/database.ts";
import { findMergedUntil } from "./branches.ts";
import { type Citation, findCitations } from "./citations.ts";
import { listLaterNames } from "./renames.ts";

/** Limits on the text that is hashed, and that is searched, over all files that changed since the last drain. */
const HASHED_CHARS = 2 << 20;
const SEARCHED_CHARS = 128 << 10;

export interface Judgement {
  memory: Memory;
  /** Null when the memory cites no code, or when we cannot tell. */
  freshness: Freshness | null;
  /** The branch that the memory was made on, if the checkout has not merged that branch. */
  unmerged: string | null;
}

/** The memories that belong to the project at `place`. */
export function filterToProjectAt(db: Db, place: Place, memories: Memory[]): Memory[] {
  const project = memories.length > 0 && place.kind !== "gone" ? findProject(db, place) : undefined;
  return memories.filter(({ projectId }) => projectId === project?.id);
}

/** Judges citations against the checkout at `root` by stored verdicts and by text, looking at each file once. */
export function makeQuickJudge(db: Db, root: string): (citation: Citation) => Freshness | null {
  type File = { text: string; hash: string; stripped?: string };
  const stamps = new Map<string, string | undefined>();
  const files = new Map<string, File | undefined>();
  let [hashed, searched] = [0, 0];
  const read = (path: string): File | undefined => {
    const text = hashed < HASHED_CHARS ? tryReadSource(root, path)?.text : undefined;
    hashed += text?.length ?? 0;
    return text === undefined ? undefined : { text, hash: hashText(text) };
  };
  const judgeIn = (path: string, citation: Citation): Freshness | null => {
    const stamp = stamps.getOrInsertComputed(path, () => stampFile(root, path));
    if (stamp === undefined) return "gone";
    if (stamp && stamp === citation.stamp) return citation.freshness;
    const file = files.getOrInsertComputed(path, read);
    if (!file) return null;
    if (file.hash === citation.fileHash) return "current";
    if (file.hash === citation.checkedHash) return citation.freshness;
    if (file.stripped === undefined && searched + file.text.length <= SEARCHED_CHARS) {
      searched += file.text.length;
      file.stripped = stripLayout(file.text);
    }
    return file.stripped === undefined ? null : (judgeByText(citation, file.stripped) ?? null);
  };
  return (citation) => {
    const own = judgeIn(citation.path, citation);
    if (own !== "gone") return own;
    for (const path of listLaterNames(db, citation.projectId, citation.path, citation.symbol ?? "")) {
      const moved = judgeIn(path, citation);
      if (moved !== "gone") return moved;
    }
    return "gone";
  };
}

function combineFreshness(states: (Freshness | null)[]): Freshness | null {
  if (states.includes("gone")) return states.every((state) => state === "gone") ? "gone" : "changed";
  if (states.includes("changed")) return "changed";
  return states.length === 0 || states.includes(null) ? null : "current";
}

/** For each memory made on a branch that the checkout at `place` has not merged, that branch. */
export function findUnmergedBranches(db: Db, place: Place, memories: Memory[]): Map<number, string> {
  const elsewhere = memories.filter(({ branch, role }) => branch && branch !== place.branch && role !== "rule");
  const unmerged = new Map<number, string>();
  if (!place.gitDir || elsewhere.length === 0) return unmerged;
  const refs = readRefs(place.gitDir);
  const times = new Map<string, number>();
  for (const { id, branch, projectId, time } of filterToProjectAt(db, place, elsewhere))
    if (branch && time > times.getOrInsertComputed(branch, () => findMergedUntil(db, projectId, place, refs, branch)))
      unmerged.set(id, branch);
  return unmerged;
}

/** Judges memories against the checkout at `place`, in the order given. Those of other projects get nulls. */
export function judgeInCheckout(db: Db, memories: Memory[], place?: Place): Judgement[] {
  if (!place) return memories.map((memory) => ({ memory, freshness: null, unmerged: null }));
  const citations = findCitations(db, place.root, filterToProjectAt(db, place, memories));
  const branches = findUnmergedBranches(db, place, memories);
  const [judge, states] = [makeQuickJudge(db, place.root), new Map<Citation, Freshness | null>()];
  return memories.map((memory) => {
    const own = (citations.get(memory.id) ?? []).map((citation) => states.getOrInsertComputed(citation, judge));
    return { memory, freshness: combineFreshness(own), unmerged: branches.get(memory.id) ?? null };
  });
}

/** Judges memories of any projects, each against its own project's checkout, in the order given. */
export function judgeMemories(db: Db, memories: Memory[], here?: Place): Judgement[] {
  const judged = new Map<Memory, Judgement>();
  for (const [projectId, own] of Map.groupBy(memories, (memory) => memory.projectId)) {
    const project = projectById(db, projectId);
    for (const each of judgeInCheckout(db, own, project && findCheckout(db, project, here)))
      judged.set(each.memory, each);
  }
  return memories.flatMap((memory) => judged.get(memory) ?? []);
}

/** The fields of `mem search --json`, and the rest of what is known about a memory. */
export function judgementToJson({ memory, freshness, unmerged }: Judgement): object {
  const { gid, projectId, sessionId, turnId, weight, subject, time, supersededAt, ...plain } = memory;
  return { ...plain, time: new Date(time).toISOString(), freshness, unmerged, superseded: supersededAt !== null };
}
