/** Checks a model's reply against what it was shown. Evidence, quotations, files and names that are not there are doubted. */
import type { Event } from "../../core/event.ts";
import { type AnyFields, type Observation, type Role, readFields } from "../../core/memory.ts";
import { measureOverlap } from "../../recall/key-words.ts";
import type { Batch } from "./batch.ts";
import { type Claim, simplify } from "./reply.ts";
import { NOTE_ROLES, type Note } from "./request.ts";

/** The weight of a new note, until the model ranks it. */
const WEIGHT = 0.65;
/** Too light for a briefing. */
const DOUBTED_WEIGHT = 0.1;
const UNVERIFIED = "[unverified]";

const COMMIT = /(?<![\w#-])(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,40}(?![\w-])/g;
const PATH = /(?<![\w./@:-])[\w./@-]*\w\.[a-z]{1,5}(?![\w/(-]|\.\w)/g;
/** Without a folder, only these endings tell a file from `items.map` or `Node.js`. */
const FILE = /^[a-z_.][\w.-]*\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|swift|php|cpp|sh|sql|css|html|md|ya?ml|toml)$|\//;
/** A word that can only be a name from code: `retry_limit`, `retryLimit`, `$LIMIT`. */
const IDENTIFIER = /\b(?:[A-Za-z][A-Za-z\d]*(?:_[A-Za-z\d]+)+|[a-z]{3,}(?:[A-Z][a-z\d]+)+)\b|(?<=\$)[A-Z]{3,}\b/g;

/** What a reply may draw on. `text` is everything in the events and in the request, in lower case. */
export type Source = Pick<Batch, "mode" | "notes" | "entries"> & { text: string };

export interface Grounded extends Observation {
  claim: Claim;
  /** The stored facts that the model says this new one replaces. */
  replaces: Note[];
  /** It cites nothing, or names code that the events lack. It can be searched, but is not briefed and replaces nothing. */
  doubted: boolean;
}

/** The items with these numbers, counted from 1. */
export function pickByNumber<Item>(items: Item[], numbers: number[]): Item[] {
  return numbers.flatMap((number) => items[number - 1] ?? []);
}

/** Whether the user says these words in the log, whatever their case and punctuation. */
export function isQuoted(quote: string, { entries }: Source): boolean {
  const words = simplify(quote);
  return words !== "" && entries.some(({ event }) => event.kind === "prompt" && simplify(event.text).includes(words));
}

export function markUnverified(text: string, source: Source): string {
  const isKnown = (name: string): boolean => source.text.includes(name.replace(/^\.\//, "").toLowerCase());
  return text
    .replace(COMMIT, (commit) => (isKnown(commit) ? commit : UNVERIFIED))
    .replace(PATH, (path) => (!FILE.test(path) || isKnown(path) ? path : UNVERIFIED));
}

function inventsNames(text: string, source: Source): boolean {
  const isKnown = (name: string): boolean =>
    ["_", "", "-"].some((joint) => source.text.includes(name.replaceAll("_", joint).toLowerCase()));
  return markUnverified(text, source) !== text || !(text.match(IDENTIFIER) ?? []).every(isKnown);
}

function findFiles(claim: Claim, source: Source): string[] {
  const touched = [...new Set(source.entries.flatMap(({ event }) => event.call?.files ?? []))];
  return claim.files.flatMap((given) => {
    const path = given.replace(/^\.\/|(?::\d+)+$/g, "");
    const meant = touched.includes(path) ? [path] : touched.filter((file) => file.endsWith(`/${path}`));
    if (meant.length === 1) return meant;
    const named = new RegExp(`(?<![\\w.-])${RegExp.escape(path.toLowerCase())}(?![\\w-])`);
    return /^(?=.*\w)\S*[./]\S*$/.test(path) && named.test(source.text) ? [path] : [];
  });
}

/** Even a doubted note needs an event, so that forgetting the event reaches it. */
function findLikeliestEvent({ title }: Claim, { entries }: Source): Event {
  const scored = entries.map(({ event, text }) => ({ event, score: measureOverlap(text, title) }));
  return scored.reduce((best, each) => (each.score >= best.score ? each : best)).event;
}

/** A quoted error or command is kept only if an event has it word for word, since later events are matched against it. */
function buildFields(role: Role, { title, quote }: Claim, cited: Event[], replaces: Note[]): AnyFields {
  if (role === "todo") return { task: title };
  const printed = quote && cited.some(({ call, text }) => call && text.includes(quote));
  const ran = quote && cited.some(({ call }) => call?.action === "run" && call.input.includes(quote));
  const known = replaces.map((note) => readFields(note, "fix").error ?? readFields(note, "gotcha").error).find(Boolean);
  if (role === "gotcha") return { error: printed ? quote : known };
  return role === "command" && ran ? { command: quote } : {};
}

export function groundClaim(claim: Claim, source: Source): Grounded {
  const { types, concepts } = source.mode;
  const among = (names: object, given: string): string | undefined =>
    Object.keys(names).find((name) => simplify(name) === given);
  const given = NOTE_ROLES.find((name) => simplify(name) === (claim.role || claim.type)) ?? "finding";
  const role = given === "proposal" ? "rule" : given;
  const cited = pickByNumber(source.entries, claim.evidence).map(({ event }) => event);
  const named = pickByNumber(source.notes, claim.supersedes);
  // An image may show names that no text has.
  const pictured = source.entries.some(({ event, image }) => image && cited.includes(event));
  const verify = (text: string): string => (pictured ? text : markUnverified(text, source));
  // A note that cites no line is believed only as a merge of stored notes, and must then share their words.
  const merges = named.length > 0 && measureOverlap(named.map(({ title }) => title).join(" "), claim.title) >= 0.5;
  const invents = !pictured && inventsNames(`${claim.title}\n${claim.narrative}`, source);
  const doubted = invents || (cited.length === 0 && !merges);
  // A note that gives a value is replaced only by a title that has the value too, or by a later log.
  const losesValue = (note: Note): boolean =>
    note.time >= (source.entries[0]?.event.time ?? 0) && !claim.title.includes(readFields(note, "value").value ?? "");
  const replaces = doubted ? [] : named.filter((note) => !losesValue(note));
  const evidence = cited.length > 0 || !doubted ? cited : [findLikeliestEvent(claim, source)];
  return {
    role,
    proposed: given === "proposal",
    fields: Object.assign(buildFields(role, claim, cited, replaces), { searchWords: claim.keywords }),
    type: among(types, claim.type) ?? among(types, "change") ?? "other",
    title: verify(claim.title),
    facts: claim.facts.filter((fact) => verify(fact) === fact),
    narrative: verify(claim.narrative),
    concepts: claim.concepts.flatMap((concept) => among(concepts, concept) ?? []),
    files: [...new Set(findFiles(claim, source))],
    evidence: evidence.map(({ id }) => id),
    provenance: evidence.length > 0 && evidence.every(({ call }) => call) ? "tool" : "agent",
    weight: doubted ? DOUBTED_WEIGHT : Math.max(WEIGHT, ...replaces.map(({ weight }) => weight)),
    claim,
    replaces,
    doubted,
  };
}
