/** Whether memories still hold here. Hooks ask, so nothing is parsed and git is not run: `refresh.ts` does that. */
import { hashText, judgeByText, stripLayout } from "../code/probe.ts";
import { readRefs } from "../code/refs.ts";
import { stampFile, tryReadSource } from "../code/source.ts";
import type { Freshness, Memory } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import { findProject } from "../projects/projects.ts";
import type { Db } from "../store/database.ts";
import { findMergedUntil } from "./branches.ts";
import { type Citation, findCitations } from "./citations.ts";
import { laterNames } from "./renames.ts";

/** How much of the files that changed since the last check is hashed, and how much is searched. */
const HASHED_CHARS = 2 << 20;
const SEARCHED_CHARS = 128 << 10;

/** The memories that can be judged at a place. */
export function keepProjectAt(db: Db, place: Place, memories: Memory[]): Memory[] {
  const project = memories.length > 0 && place.kind !== "gone" ? findProject(db, place) : undefined;
  return memories.filter(({ projectId }) => projectId === project?.id);
}

/** Judges citations against the checkout at `root`, looking at each file once. */
export function makeQuickJudge(db: Db, root: string): (citation: Citation) => Freshness | null {
  const stamps = new Map<string, string | undefined>();
  const contents = new Map<string, { text: string; hash: string; plain?: string } | undefined>();
  let [hashed, searched] = [0, 0];
  const read = (path: string): { text: string; hash: string } | undefined => {
    const text = hashed < HASHED_CHARS ? tryReadSource(root, path)?.text : undefined;
    hashed += text?.length ?? 0;
    return text === undefined ? undefined : { text, hash: hashText(text) };
  };
  const judgeIn = (path: string, citation: Citation): Freshness | null => {
    const stamp = stamps.getOrInsertComputed(path, () => stampFile(root, path));
    if (stamp === undefined) return "gone";
    if (stamp && stamp === citation.stamp) return citation.freshness;
    const file = contents.getOrInsertComputed(path, read);
    if (!file) return null;
    if (file.hash === citation.fileHash) return "current";
    if (file.hash === citation.checkedHash) return citation.freshness;
    if (file.plain === undefined && searched + file.text.length <= SEARCHED_CHARS) {
      searched += file.text.length;
      file.plain = stripLayout(file.text);
    }
    return file.plain === undefined ? null : (judgeByText(citation, file.plain) ?? null);
  };
  return (citation) => {
    const own = judgeIn(citation.path, citation);
    if (own !== "gone") return own;
    const later = laterNames(db, citation.projectId, citation.path, citation.symbol ?? "");
    const states = later.map((path) => judgeIn(path, citation)).filter((state) => state !== "gone");
    return states.length > 0 ? (states[0] ?? null) : "gone";
  };
}

function combine(states: (Freshness | null)[]): Freshness | undefined {
  if (states.every((state) => state === "gone")) return "gone";
  if (states.some((state) => state === "gone" || state === "changed")) return "changed";
  return states.includes(null) ? undefined : "current";
}

/** How the code that each memory cites compares with the checkout at `place`. No entry means that we cannot tell. */
export function judgeFreshness(db: Db, place: Place, memories: Memory[]): Map<number, Freshness> {
  const judge = makeQuickJudge(db, place.root);
  const states = new Map<number, Freshness | null>();
  const freshness = new Map<number, Freshness>();
  for (const [id, citations] of findCitations(db, place.root, keepProjectAt(db, place, memories))) {
    const state = combine(citations.map((citation) => states.getOrInsertComputed(citation.id, () => judge(citation))));
    if (state) freshness.set(id, state);
  }
  return freshness;
}

/** For each memory made on a branch that the checkout at `place` has not merged, that branch. */
export function findUnmergedBranches(db: Db, place: Place, memories: Memory[]): Map<number, string> {
  const elsewhere = memories.filter(({ branch, role }) => branch && branch !== place.branch && role !== "rule");
  if (!place.gitDir || elsewhere.length === 0) return new Map();
  const refs = readRefs(place.gitDir);
  const times = new Map<string, number>();
  const unmerged = new Map<number, string>();
  for (const { id, branch, projectId, time } of keepProjectAt(db, place, elsewhere))
    if (branch && time > times.getOrInsertComputed(branch, () => findMergedUntil(db, projectId, place, refs, branch)))
      unmerged.set(id, branch);
  return unmerged;
}
