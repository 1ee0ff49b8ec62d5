/** Holds a model's claims to the events: files, commits and evidence that the events do not have are dropped. */
import type { Event } from "../../core/event.ts";
import type { Role } from "../../core/facts.ts";
import { type Memory, type Observation, SUMMARY_FIELDS, type Summary } from "../../core/memory.ts";
import { stemsOf } from "../builtin/words.ts";
import type { Entry } from "./digest.ts";
import type { Mode } from "./modes.ts";
import type { Claim } from "./reply.ts";
import { isProtected } from "./request.ts";

const WEIGHT = 0.65;
/** Too light for a briefing. */
const DOUBTED_WEIGHT = 0.1;
const UNVERIFIED = "[unverified]";

/** None is `instruction` or `fix`: those rest on the user's own words and on a command that passed. */
const ROLES = new Map<string, Role>([
  ["decision", "decision"],
  ...["bugfix", "feature", "refactor", "change"].map((type): [string, Role] => [type, "outcome"]),
]);

const COMMIT = /(?<![\w#-])(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,40}(?![\w-])/g;
const PATH = /(?<![\w./@:-])[\w./@-]*\w\.[a-z]{1,5}(?![\w/(-]|\.\w)/g;
/** Without a folder, only these endings tell a file from `items.map` or `Node.js`. */
const FILE = /^[a-z_.][\w.-]*\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|swift|php|cpp|sh|sql|css|html|md|ya?ml|toml)$|\//;
/** What can only be a name from code: `retry_limit`, `retryLimit`, `$LIMIT`. */
const IDENTIFIER = /\b(?:[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+|[a-z]{3,}(?:[A-Z][a-z\d]+)+)\b|(?<=\$)[A-Z]{3,}\b/g;

/** What a reply may draw on. */
export interface Ground {
  mode: Mode;
  entries: Entry[];
  notes: Memory[];
  /** Everything in the events and in the request, in lower case. */
  text: string;
  /** The top of the checkout. */
  root: string;
}

export interface Grounded extends Observation {
  /** The notes that it may take the place of. */
  replaces: Memory[];
  /** It names code that the events do not have, so the rest may be made up too. */
  doubted: boolean;
}

export function groundOf(mode: Mode, entries: Entry[], notes: Memory[], sent: string, root: string): Ground {
  const whole = entries.flatMap(({ event: { text, call } }) => [text, call?.input, ...(call?.files ?? [])]);
  return { mode, entries, notes, root, text: [sent, ...whole].join("\n").toLowerCase() };
}

function relative(path: string, { root }: Ground): string {
  return (root && path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path).replace(/^\.\//, "");
}

function verified(text: string, ground: Ground): string {
  const known = (name: string): boolean => ground.text.includes(relative(name, ground).toLowerCase());
  return text
    .replace(COMMIT, (commit) => (known(commit) ? commit : UNVERIFIED))
    .replace(PATH, (path) => (!FILE.test(path) || known(path) ? path : UNVERIFIED));
}

function invents(text: string, ground: Ground): boolean {
  const known = (name: string): boolean =>
    [name, name.replaceAll("_", ""), name.replaceAll("_", "-")].some((form) =>
      ground.text.includes(form.toLowerCase()),
    );
  return verified(text, ground) !== text || !(text.match(IDENTIFIER) ?? []).every(known);
}

function filesOf(claim: Claim, ground: Ground): string[] {
  const touched = [...new Set(ground.entries.flatMap(({ event }) => event.call?.files ?? []))];
  const files = claim.files.flatMap((given) => {
    const path = relative(given.replace(/(?::\d+)+$/, ""), ground);
    const meant = touched.includes(path) ? [path] : touched.filter((file) => file.endsWith(`/${path}`));
    if (meant.length === 1) return meant;
    const named = new RegExp(`(?<![\\w.-])${RegExp.escape(path.toLowerCase())}(?![\\w-])`);
    return /^(?=.*\w)\S*[./]\S*$/.test(path) && named.test(ground.text) ? [path] : [];
  });
  return [...new Set(files)];
}

/** The events that it cites, or else the one that has most words in common with it. */
function evidenceOf(claim: Claim, { entries }: Ground): Event[] {
  const cited = entries.filter(({ event }) => claim.evidence.includes(event.id));
  if (cited.length > 0) return cited.map(({ event }) => event);
  const words = stemsOf([claim.title, ...claim.facts].join(" "));
  const scored = entries.map(({ event, text }) => ({
    event,
    score: text ? words.intersection(stemsOf(text)).size : -1,
  }));
  return [scored.reduce((best, each) => (each.score >= best.score ? each : best)).event];
}

/** A note that gives a value or a command verbatim is not said better by a title that lacks it. */
function mayReplace(note: Memory, title: string, { entries }: Ground): boolean {
  if (isProtected(note)) return false;
  const retold = note.time >= (entries[0]?.event.time ?? 0) && (note.role === "value" || note.role === "command");
  const exact = note.role === "value" ? /[\w.-]*\d[\w.-]*\w|(?<==)\S+/ : /(?<=`)[^`…]+/;
  return !retold || title.includes(exact.exec(note.title)?.[0] ?? "");
}

export function groundClaim(claim: Claim, ground: Ground): Grounded {
  const { types, concepts } = ground.mode;
  const among = (names: Mode["types"], given: string): string | undefined =>
    Object.keys(names).find((name) => name.replace(/[\s_-]/g, "") === given.toLowerCase().replace(/[\s_-]/g, ""));
  const type = among(types, claim.type) ?? among(types, "change") ?? "other";
  const title = verified(claim.title, ground);
  const evidence = evidenceOf(claim, ground);
  const doubted = invents(`${claim.title}\n${claim.narrative}`, ground);
  const named = doubted ? [] : ground.notes.filter(({ id }) => claim.supersedes.includes(id));
  const replaces = named.filter((note) => mayReplace(note, title, ground));
  return {
    role: ROLES.get(type) ?? "finding",
    type,
    title,
    facts: claim.facts.filter((fact) => verified(fact, ground) === fact),
    narrative: verified(claim.narrative, ground),
    concepts: [...new Set(claim.concepts.flatMap((concept) => among(concepts, concept) ?? []))],
    files: filesOf(claim, ground),
    evidence: evidence.map(({ id }) => id),
    provenance: evidence.every(({ call }) => call) ? "tool" : "agent",
    weight: doubted ? DOUBTED_WEIGHT : Math.max(WEIGHT, ...replaces.map(({ weight }) => weight)),
    replaces,
    doubted,
  };
}

/** A reply that made up most of its observations has made up its summary too. One slip says too little. */
export function isCredible(observations: Grounded[]): boolean {
  const doubted = observations.filter((each) => each.doubted).length;
  return doubted < 2 || doubted * 2 <= observations.length;
}

/** A part that the model left empty keeps what it said before, except the next steps, which may all be done. */
export function groundSummary(summary: Summary, earlier: Summary, ground: Ground): Summary {
  const kept = { ...earlier, nextSteps: "" };
  return Object.fromEntries(
    SUMMARY_FIELDS.map((field) => [field, verified(summary[field], ground) || kept[field]]),
  ) as Summary;
}
