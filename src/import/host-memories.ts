/** The notes that Claude Code and Codex keep by themselves. They are an agent's words, so none becomes a rule. */
import { statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { MemError } from "../core/errors.ts";
import { listDir, readText } from "../core/files.ts";
import { TITLE_CHARS } from "../core/memory.ts";
import { locate } from "../core/place.ts";
import { clip, hashParts, oneLine } from "../core/text.ts";
import { cleanTypedText, NOTE_CHARS } from "../curate/edit.ts";
import { claudeHome, codexHome } from "../hosts/places.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { ensureProject, listProjects } from "../projects/projects.ts";
import { type Db, selectColumn, write } from "../store/database.ts";
import { memoryByGid } from "../store/memories.ts";
import { saveMemory } from "../store/save.ts";
import { supersede } from "../store/supersede.ts";
import { addToTally, type Destination, type Tally } from "./destination.ts";

const FILE_BYTES = 8 << 20;
const NOTE = { kind: "observation", role: "note", type: "discovery", provenance: "agent" } as const;
/** Lower than a note that the user or an agent saved in mem, because the host already reads its own notes. */
const WEIGHT = 0.4;
/** The sections of a Codex task group that hold knowledge. The others list its sources. */
const CODEX_KNOWLEDGE = /^(?:user preferences|reusable knowledge|failures)/i;

/** `cwd` is the folder that the note is about, if the file names one. */
type HostNote = { title: string; text: string; cwd?: string };

const isMarkdown = (path: string): boolean => /\.md$/i.test(path);

export function isHostMemory(path: string): boolean {
  return /^memory\.md$/i.test(basename(path)) || (isMarkdown(path) && basename(dirname(path)) === "memory");
}

/** The memory files in a host's usual place. */
export function findHostMemories(host: string): string[] {
  const within = (folder: string): string[] => listDir(folder).map((name) => join(folder, name));
  if (host === "codex") return within(join(codexHome(), "memories")).filter(isHostMemory);
  const projects = host === "claude-code" ? within(join(claudeHome(), "projects")) : [];
  return projects.flatMap((project) => within(join(project, "memory")).filter(isMarkdown));
}

/** Each list item and paragraph is a note. A line that only points to a topic file is not. */
function readItems(markdown: string): HostNote[] {
  const codex = /^# Task Group:/m.test(markdown);
  let [heading, cwd]: [string, string | undefined] = ["", undefined];
  return markdown.split(/\n(?=#{1,6} |[-*][ \t\u00a0]|applies_to: )|(?<=^#.*)\n|\n{2,}(?=\S)/m).flatMap((block) => {
    const text = block.trim().replace(/^[-*]\s/, "");
    if (text.startsWith("# ")) cwd = undefined;
    if (/^#{1,6} /.test(text)) heading = text.replace(/^#+ /, "");
    cwd = /^applies_to: cwd=(.+?)(?:;|,| and |$)/m.exec(text)?.[1] ?? cwd;
    if (!text || /^#{1,6} |^\[[^\]]*\]\([^)]*\.md\)/.test(text) || (codex && !CODEX_KNOWLEDGE.test(heading))) return [];
    return { title: codex || !heading ? text : `${heading}: ${text}`, text, cwd };
  });
}

/** A topic file with front matter holds one fact, which its description states. */
function readNotes(path: string): HostNote[] {
  if (statSync(path).size > FILE_BYTES) throw new MemError("a memory file may have at most 8 MB");
  const markdown = (readText(path) ?? "").replace(/\r\n?/g, "\n").trim();
  const [, matter = "", body = markdown] = /^---[ \t]*\n([\s\S]*?)\n---[ \t]*(?:\n|$)([\s\S]*)/.exec(markdown) ?? [];
  const fields = matter.replace(/(?<![ \t])[ \t]+$/gm, "");
  const description = /^description: *[>|]?[-+]?\s*["']?(.*(?:\n +.*)*?)["']?$(?!\n )/m.exec(fields)?.[1];
  return description ? [{ title: description, text: body.trim() || description }] : readItems(body);
}

/** Claude Code names a project's folder after its path, with a dash for everything but letters and digits. */
function findFolder(db: Db, path: string): string | undefined {
  const roots = [locate(process.cwd()).main, ...listProjects(db).flatMap(({ root }) => root ?? [])];
  return roots.find((root) => root.replace(/[^a-zA-Z0-9]/g, "-") === basename(dirname(dirname(path))));
}

/** Counts the notes that were `added`, and those `left out` because their project is unknown or excluded. */
export function importHostMemory({ db, settings, project: chosen }: Destination, path: string, tally: Tally): void {
  const [notes, folder] = [readNotes(path), findFolder(db, path)];
  const time = Math.floor(Math.min(statSync(path).mtimeMs, Date.now()));
  const source = `file:${hashParts(path)}:`;
  const leftBefore = tally.get("left out");
  function save({ title, text, cwd = folder }: HostNote): number | undefined {
    const place = cwd ? locate(cwd) : undefined;
    const allowed = !place || !whyExcluded({ ...place, cwd }, settings);
    const project = allowed && (chosen ?? (place && ensureProject(db, place)));
    if (!project || whyExcluded(project, settings)) return void addToTally(tally, "left out");
    const [heading = "", body = ""] = [title, text].map((part) => cleanTypedText(clip(part, NOTE_CHARS)));
    if (!heading) return undefined;
    const gid = hashParts("host memory", project.remote ?? project.name, heading, body);
    const known = memoryByGid(db, gid);
    const wording = { title: clip(oneLine(heading), TITLE_CHARS), text: body, subject: source + gid, weight: WEIGHT };
    const origin = { gid, projectId: project.id, time: known?.time ?? time, observer: "host memory" };
    const id = saveMemory(db, { ...NOTE, ...wording, ...origin });
    if (id && !known) addToTally(tally, "added");
    return id;
  }
  write(db, () => {
    const saved = new Set(notes.map(save));
    // A note that was left out is missing from `saved` though the file still has it, so nothing may be superseded.
    if (tally.get("left out") !== leftBefore) return;
    const fromThisFile = `SELECT m.id FROM projects p CROSS JOIN memories m INDEXED BY memories_by_subject
      WHERE m.project_id = p.id AND subject > ?1 AND subject < ?1 || 'g' AND superseded_at IS NULL`;
    for (const id of selectColumn(db, fromThisFile, source))
      if (!saved.has(id)) supersede(db, id, null, Date.now(), "the host's memory file no longer says it");
  });
}
