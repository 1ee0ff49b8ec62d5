import { MemError } from "../core/errors.ts";
import { stripFrames } from "../core/frame.ts";
import type { Memory } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import { clip, digestOf, oneLine } from "../core/text.ts";
import { exclusionOf } from "../privacy/exclusion.ts";
import { ensureProject, type Project } from "../projects/projects.ts";
import { loadConfig } from "../settings/load.ts";
import { type Db, write } from "../store/database.ts";
import { requireMemory } from "../store/memories.ts";
import { saveMemory } from "../store/save.ts";
import { supersede } from "../store/supersede.ts";
import { noteSubject, setPinned, typedText } from "./edit.ts";

const TITLE_CHARS = 220;
const NOTE_WEIGHT = 0.95;

export interface Note {
  text: string;
  /** Only the user's own notes are briefed as standing. */
  by: "user" | "agent";
  place: Place;
  /** When it is not the project of `place`. */
  project?: Project;
  title?: string;
  type?: string;
  files?: string[];
  pinned?: boolean;
  /** The id of the memory that this corrects. */
  replaces?: string | number;
}

/** Saves a note, which search finds at once. Saving the same note again adds nothing. */
export function remember(db: Db, note: Note): Memory {
  const { settings, unsure, problems } = loadConfig();
  const refusal = unsure ? problems.join(" ") : exclusionOf(note.place, settings);
  if (refusal) throw new MemError(`nothing is saved in ${note.place.name}: ${refusal}`);
  const text = typedText(stripFrames(note.text));
  if (!text)
    throw new MemError(
      note.text.trim() ? "nothing is left to remember once private text is removed" : "there is no text to remember",
    );
  const old = note.replaces === undefined ? undefined : requireMemory(db, note.replaces);
  if (old?.supersededBy)
    throw new MemError(`#${old.id} has already been replaced by #${old.supersededBy}; replace that one instead`);
  if (old?.pinned && note.by === "agent") throw new MemError(`#${old.id} is pinned, so only the user can replace it`);

  const time = Date.now();
  const id = write(db, () => {
    const saved = saveMemory(db, {
      gid: digestOf(crypto.randomUUID()),
      kind: "observation",
      role: "note",
      type: oneLine(typedText(note.type ?? "")).toLowerCase() || (old?.kind === "observation" ? old.type : "discovery"),
      title: clip(oneLine(typedText(note.title ?? "") || text), TITLE_CHARS),
      text,
      files: note.files?.map(typedText) ?? old?.files,
      projectId: old?.projectId ?? (note.project ?? ensureProject(db, note.place)).id,
      time,
      provenance: note.by,
      observer: "manual",
      weight: NOTE_WEIGHT,
      subject: noteSubject(text) ?? old?.subject,
    });
    if (saved === undefined) throw new MemError("the note was not saved");
    if (old) setPinned(db, old.id, false);
    if (old) supersede(db, old.id, saved, time);
    if (note.pinned || old?.pinned) setPinned(db, saved, true);
    return saved;
  });
  return requireMemory(db, id);
}
