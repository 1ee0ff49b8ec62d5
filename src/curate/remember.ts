/** Saving what the user, or the agent at work, wants later sessions to know. */
import { nextBriefing } from "../capture/brief.ts";
import { wakeDrain } from "../capture/wake.ts";
import { MemError } from "../core/errors.ts";
import { stripFrames } from "../core/frame.ts";
import { type Memory, type Scope, TITLE_CHARS } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import { clip, hashParts, oneLine, plural } from "../core/text.ts";
import { reportLifting, reportRule, saveRule } from "../observe/rules/save.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { scrubNote } from "../privacy/note.ts";
import { ensureProject, type Project, projectById } from "../projects/projects.ts";
import { loadConfig } from "../settings/load.ts";
import { hasActs } from "../store/acts.ts";
import { type Db, write } from "../store/database.ts";
import { memoryById, requireMemory } from "../store/memories.ts";
import { saveMemory } from "../store/save.ts";
import { supersede } from "../store/supersede.ts";
import { correct, finish, setPinned } from "./acts.ts";
import { cleanTypedText, noteSubject } from "./edit.ts";

const NOTE_WEIGHT = 0.95;

export const NOTE_ROLES = ["rule", "gotcha", "dead-end", "todo", "decision", "note"] as const;
type NoteRole = (typeof NOTE_ROLES)[number];
/** The field that takes the title of a note with this role. */
const TITLE_FIELDS: Partial<Record<NoteRole, string>> = { todo: "task", decision: "choice", "dead-end": "tried" };

export interface Note {
  text: string;
  by: "user" | "agent";
  place: Place;
  /** Overrides the project of `place`. */
  project?: Project;
  role?: NoteRole;
  /** The user's own words, without which an agent can neither give a rule nor replace one. */
  quote?: string;
  scope?: Scope;
  title?: string;
  type?: string;
  files?: string[];
  pinned?: boolean;
  /** The id of the memory that this corrects. */
  replaces?: string | number;
}

function saveAsRule(db: Db, note: Note, text: string, projectId: number): number | undefined {
  const rule = { projectId, text: oneLine(text), scope: note.scope ?? "project" };
  return note.by === "user"
    ? saveRule(db, { ...rule, quote: rule.text, observer: "manual" })
    : reportRule(db, { ...rule, quote: cleanTypedText(note.quote ?? text), observer: "agent" });
}

function saveAsNote(db: Db, note: Note, text: string, projectId: number, old?: Memory): number | undefined {
  const role = note.role ?? NOTE_ROLES.find((each) => each !== "rule" && each === old?.role) ?? "note";
  const title = clip(oneLine(cleanTypedText(note.title ?? "") || text), TITLE_CHARS);
  const usualType = old?.kind === "observation" ? old.type : "discovery";
  return saveMemory(db, {
    gid: hashParts(crypto.randomUUID()),
    kind: "observation",
    role,
    fields: TITLE_FIELDS[role] ? { [TITLE_FIELDS[role]]: title } : {},
    type: oneLine(cleanTypedText(note.type ?? "")).toLowerCase() || (role === "decision" ? role : usualType),
    title,
    text,
    files: note.files?.map(cleanTypedText) ?? old?.files,
    projectId,
    // Open work and choices belong to the branch that they were made on.
    branch: role === "todo" || role === "decision" ? note.place.branch : undefined,
    time: Date.now(),
    provenance: note.by,
    observer: "manual",
    weight: NOTE_WEIGHT,
    subject: noteSubject(text) ?? old?.subject,
  });
}

function findReplaced(db: Db, { replaces, by }: Note): Memory | undefined {
  const old = replaces === undefined ? undefined : requireMemory(db, replaces);
  if (old?.supersededBy)
    throw new MemError(`#${old.id} has already been replaced by #${old.supersededBy}; replace that one instead`);
  if (old?.pinned && by === "agent") throw new MemError(`#${old.id} is pinned, so only the user can replace it`);
  return old;
}

/** A note's text as it will be stored. Throws if the note may not be saved. */
function admitNote(note: Note): string {
  const { settings, unsure, problems } = loadConfig();
  const refusal = unsure ? problems.join(" ") : whyExcluded(note.place, settings);
  if (refusal) throw new MemError(`nothing is saved in ${note.place.name}: ${refusal}`);
  if (note.pinned && note.by === "agent")
    throw new MemError("only the user can pin. Save it without --pin, and ask them to run `mem pin` with its id");
  const text = cleanTypedText(stripFrames(note.text));
  if (!note.text.trim()) throw new MemError("there is no text to remember");
  if (!text) throw new MemError("nothing is left to remember once private text is removed");
  return text;
}

function storeNote(db: Db, note: Note, text: string, old?: Memory): Memory {
  const projectId = old?.projectId ?? (note.project ?? ensureProject(db, note.place)).id;
  const isRule = (note.role ?? old?.role) === "rule";
  const id = isRule
    ? saveAsRule(db, { scope: old?.scope, ...note }, text, projectId)
    : saveAsNote(db, note, text, projectId, old);
  if (id === undefined) throw new MemError("it was not saved, because the user has retired or forgotten it");
  if (old && old.id !== id) {
    if (old.role === "rule" && note.by === "agent") reportLifting(db, old, cleanTypedText(note.quote ?? ""));
    else correct(db, old, requireMemory(db, id), note.by);
  }
  if (note.pinned) setPinned(db, id, true);
  return requireMemory(db, id);
}

function describeRule({ id, project, status, scope }: Memory): string {
  const rule = `rule #${id} for ${scope === "user" ? "all projects" : project}`;
  return status === "current"
    ? `Kept ${rule}`
    : `Proposed ${rule}. No words of the user's confirm it, so it waits until they run \`mem rules accept ${id}\``;
}

/** A warning to show when this memory's project has more pins, rules and notes than fit in its briefing. */
export async function warnOfLeftOut(db: Db, memory: Memory, place: Place): Promise<string | undefined> {
  const { leftOut } = await nextBriefing({ db, ...loadConfig(), project: projectById(db, memory.projectId), place });
  if (leftOut === 0) return undefined;
  const count = plural(leftOut, "pin, rule or note does", "pins, rules or notes do");
  return `${count} not fit in the briefing. Retire some (\`mem briefing --all\` lists them), or raise contextBudget.`;
}

/**
 * Saves a note, which search finds at once. Saving the same note again adds nothing. The message says where it went,
 * what it replaced, what was taken out, and what no longer fits in the briefing.
 */
export async function saveNote(db: Db, note: Note): Promise<{ id: number; message: string }> {
  const [text, replaced] = [admitNote(note), findReplaced(db, note)];
  const saved = write(db, () => storeNote(db, note, text, replaced));
  wakeDrain();
  // The replaced memory may be gone, because saving a rule deletes a proposal of the same rule.
  const old = replaced && memoryById(db, replaced.id);
  const head = saved.role === "rule" ? describeRule(saved) : `Saved #${saved.id} in ${saved.project}`;
  const sentences = [
    `${head}${old?.supersededAt ? `, in place of #${old.id}` : ""}.`,
    old && !old.supersededAt && old.id !== saved.id && `#${old.id} stays until the user retires it.`,
    scrubNote(`${note.title ?? ""}\n${note.text}`).removed,
    saved.provenance === "user" && (await warnOfLeftOut(db, saved, note.place)),
  ];
  return { id: saved.id, message: sentences.filter(Boolean).join(" ") };
}

type Closing = { reason: string; quote?: string; done?: boolean };

/** An agent finishes a to-do, or says that a fact no longer holds. A rule ends only on the user's quoted words. */
export function closeAsAgent(db: Db, memory: Memory, { reason, quote, done }: Closing): string {
  const { id } = memory;
  if (memory.supersededAt !== null) return `#${id} was already closed.`;
  if (done && memory.role !== "todo") throw new MemError(`#${id} is not a to-do`);
  const closed = write(db, () => {
    if (memory.role === "rule") return reportLifting(db, memory, cleanTypedText(quote ?? reason));
    if (!done) return supersede(db, id, null, Date.now(), oneLine(cleanTypedText(reason)));
    if (!hasActs(db, id)) finish(db, id);
    return requireMemory(db, id).status === "done";
  });
  wakeDrain();
  if (closed) return done ? `#${id} is done.` : `Retired #${id}.`;
  return `#${id} is the user's own, and stays until they run: mem retire ${id}`;
}
