/** The lines of an export and of a sync file, as `docs/export.md` describes them. Reading one validates and scrubs it. */
import * as v from "valibot";
import { MemError } from "../core/errors.ts";
import { ACTIONS, type Call, EVENT_KINDS } from "../core/event.ts";
import { type AnyFields, DONE, MEMORY_KINDS, PROVENANCES, type Role, SUMMARY_FIELDS } from "../core/memory.ts";
import type { TurnSummary } from "../observe/builtin/summary.ts";
import type { Acts } from "../store/acts.ts";
import { BODY_CHARS, clock, key, list, reference, roleFields, text, texts, time } from "./fields.ts";

const FORMAT_VERSION = 2;
const TURN_EVENTS = 2000;

/** The file is in a later version of the format. */
export class NewerFormat extends MemError {}

const body = text(BODY_CHARS);
const label = v.nullish(text(), null);
const optionalTime = v.nullish(time, null);
const flag = v.optional(v.boolean(), false);
const wholeNumber = v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(2 ** 40));
const session = v.object({ host: key, ref: reference });

const header = v.object({ record: v.literal("header"), format: v.literal("mem"), version: wholeNumber, author: label });

const project = v.object({
  record: v.literal("project"),
  id: wholeNumber,
  name: text(),
  kind: v.picklist(["repository", "folder", "gone", "named", "loose", "apart"]),
  remote: label,
  root: label,
  keys: v.optional(texts(), []),
});

const sessionRecord = v.object({
  record: v.literal("session"),
  ...session.entries,
  project: v.nullish(wholeNumber, null),
  root: label,
  startedAt: time,
  endedAt: optionalTime,
  attended: v.optional(v.boolean(), true),
  compactedAt: optionalTime,
});

const citation = v.object({
  path: text(),
  symbol: label,
  ...v.entriesFromList(["fileHash", "digest"], reference),
  ...v.entriesFromList(["shape", "name", "body"], v.nullish(reference, null)),
});

export const CITATION_FIELDS = Object.keys(citation.entries);

/** Makes the compiler ask for a schema for each field of a type, since an import would drop one that has none. */
type SchemaPerField<Type> = Record<keyof Type, unknown>;

const call = v.object({
  tool: text(),
  action: v.picklist(ACTIONS),
  input: body,
  files: texts(),
  failed: v.nullish(v.boolean(), null),
  exitCode: v.optional(v.number()),
  purpose: v.optional(text()),
  folder: v.optional(text()),
  escalated: v.optional(v.literal(true)),
  picked: v.optional(list(wholeNumber)),
} satisfies SchemaPerField<Omit<Call, "unkept">>);

const event = v.object({
  key,
  kind: v.picklist(EVENT_KINDS),
  time,
  text: body,
  agent: v.optional(reference),
  call: v.optional(call),
  distilled: flag,
  refined: flag,
  citations: v.optional(list(citation), []),
});
const isCallIfTool = ({ kind, call }: v.InferOutput<typeof event>): boolean => (kind === "tool") === !!call;

const summary = v.object({
  ...v.entriesFromList(SUMMARY_FIELDS, v.optional(body, "")),
  worked: v.optional(v.boolean()),
  unanswered: v.optional(v.boolean()),
  branch: v.nullish(text()),
  acts: v.optional(list(v.union([v.object({ edited: texts(), reverted: texts() }), key]))),
} satisfies SchemaPerField<TurnSummary>);

export const TURN_FLAGS = ["anchored", "imported", "closed", "pruned", "pending", "rolledBack", "erased"] as const;

const turn = v.object({
  record: v.literal("turn"),
  gid: key,
  ref: reference,
  session,
  project: wholeNumber,
  origin: label,
  root: label,
  branch: label,
  opening: v.nullish(key, null),
  lineage: v.nullish(reference, null),
  summary: v.nullish(summary, null),
  ...v.entriesFromList(TURN_FLAGS, flag),
  startedAt: time,
  lastAt: time,
  events: list(v.pipe(event, v.check(isCallIfTool)), TURN_EVENTS),
});

const scope = v.picklist(["project", "user"]);

/** The fields of a memory that an edit replaces. */
const wording = {
  type: text(),
  title: body,
  text: body,
  facts: v.optional(texts(BODY_CHARS), []),
  subject: label,
  provenance: v.picklist(PROVENANCES),
};

const acts = v.object({
  accept: v.object({ clock }),
  edit: v.object({
    clock,
    ...wording,
    fingerprint: v.pipe(v.number(), v.safeInteger()),
    current: v.optional(v.boolean()),
  }),
  pin: v.object({ clock, pinned: v.boolean() }),
  scope: v.object({ clock, scope }),
  status: v.object({ clock, reason: label, by: v.nullish(key, null) }),
});

const memory = v.object({
  record: v.literal("memory"),
  gid: key,
  id: v.optional(wholeNumber),
  kind: v.picklist(MEMORY_KINDS),
  ...wording,
  role: v.nullish(key, null),
  fields: v.optional(roleFields),
  proposed: flag,
  scope: v.optional(scope, "project"),
  concepts: v.optional(texts(), []),
  files: v.optional(texts(), []),
  project: v.optional(wholeNumber, 0),
  origin: label,
  session: v.nullish(session, null),
  branch: label,
  time,
  author: label,
  device: key,
  observer: text(),
  spentTokens: v.optional(wholeNumber, 0),
  weight: v.pipe(v.number(), v.minValue(0), v.maxValue(1)),
  editedAt: optionalTime,
  pinned: flag,
  supersededAt: optionalTime,
  supersededBy: v.nullish(key, null),
  reason: label,
  history: v.optional(list(v.object({ time, observer: text(), title: body, text: body })), []),
  acts: v.optional(v.partial(acts)),
  clocks: v.optional(v.object({ content: clock, pin: v.optional(clock), supersession: clock, project: clock })),
  turn: v.nullish(key),
  evidence: v.optional(list(key)),
});

const drop = v.object({ record: v.literal("drop"), gid: key, clock });
const tombstone = v.object({ record: v.literal("tombstone"), key, time, sessionUntil: v.optional(time) });
const end = v.object({ record: v.literal("end") });

const line = v.variant("record", [header, project, sessionRecord, turn, memory, drop, tombstone, end]);

/** A memory as any version of the format has it. */
type MemoryLine = v.InferOutput<typeof memory>;
type Upgraded = Omit<MemoryLine, "role" | "fields" | "acts"> & { role: Role | null; fields: AnyFields; acts: Acts };

export type AnyRecord = Exclude<v.InferOutput<typeof line>, MemoryLine> | Upgraded;
export type RecordOf<Name extends AnyRecord["record"]> = Extract<AnyRecord, { record: Name }>;

function parseFields({ role, title, facts: [command = "", error = ""], editedAt }: MemoryLine): AnyFields {
  if (role === "instruction") return editedAt === null ? { quote: title } : {};
  if (role === "fix" && command.startsWith("Command: ") && error.startsWith("Error: "))
    return { command: command.slice("Command: ".length), error: error.slice("Error: ".length) };
  return role === "todo" && title.startsWith("To do: ") ? { task: title.slice("To do: ".length) } : {};
}

function inferActs({ editedAt, pinned, clocks, type, title, text, facts, subject, provenance }: MemoryLine): Acts {
  const pinClock = clocks?.pin || Number(pinned);
  return {
    ...(editedAt !== null && {
      edit: { clock: editedAt, type, title, text, facts, subject, provenance, fingerprint: 0 },
    }),
    ...(pinClock > 0 && { pin: { clock: pinClock, pinned } }),
  };
}

/** A memory that release 0.1.0 wrote gets the fields and acts that the store's migrations would give it. */
function upgradeMemory(line: MemoryLine): RecordOf<"memory"> {
  const finished = !line.fields && line.role === "todo" && line.supersededAt !== null;
  return {
    ...line,
    // A later version's role must not cost the memory.
    role: (line.role === "instruction" ? "rule" : line.role) as RecordOf<"memory">["role"],
    fields: line.fields ?? parseFields(line),
    reason: finished ? DONE : line.reason,
    acts: line.acts ?? inferActs(line),
  };
}

export function makeHeader(author: string | null = null): RecordOf<"header"> {
  return { record: "header", format: "mem", version: FORMAT_VERSION, author };
}

/** The record, or what is wrong with the line. */
export function readRecord(row: Record<string, unknown> | undefined): AnyRecord | string {
  if (!row) return "not a JSON object";
  const version = row.record === "header" && row.format === "mem" ? Number(row.version) : 0;
  if (version > FORMAT_VERSION)
    throw new NewerFormat(`a newer mem wrote this (format ${version}; this one reads ${FORMAT_VERSION}). Upgrade mem`);
  const result = v.safeParse(line, row, { abortEarly: true });
  // The issue's own message would quote the value, which has not been scrubbed.
  if (!result.success) return `its "${v.getDotPath(result.issues[0])}" is missing or not valid`;
  return result.output.record === "memory" ? upgradeMemory(result.output) : result.output;
}
