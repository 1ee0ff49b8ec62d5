/** What each of claude-mem's rows says, as the content of a memory. Its text is scrubbed: claude-mem stores secrets. */
import type { Role } from "../../core/facts.ts";
import { stripFrames } from "../../core/frame.ts";
import { summaryContent } from "../../core/summary.ts";
import { clip, oneLine } from "../../core/text.ts";
import { BODY_CHARS, sanitise, sanitiseList } from "../../export/fields.ts";
import { readPrompt } from "../../hosts/prompts.ts";
import type { NewMemory } from "../../store/save.ts";
import { type Row, readList, readString } from "./source.ts";

const TITLE_CHARS = 220;
const SUMMARY_PART_CHARS = 15_000;

/** Its files are as claude-mem has them: neither relative nor scrubbed. */
type Wording = Omit<NewMemory, "gid" | "projectId" | "time" | "observer">;

const ROLE_AND_WEIGHT = new Map<string, [Role, number]>([
  ["decision", ["decision", 0.75]],
  ["bugfix", ["finding", 0.65]],
  ["security_alert", ["finding", 0.7]],
  ["feature", ["outcome", 0.55]],
  ["refactor", ["outcome", 0.45]],
  ["change", ["outcome", 0.45]],
]);

const readProse = (value: unknown, maxChars: number = BODY_CHARS): string =>
  sanitise(stripFrames(readString(value)), maxChars).trim();

function readObservation(row: Row, manual: boolean): Wording {
  const type = oneLine(readProse(row.type, 60)).toLowerCase() || "discovery";
  const [title, subtitle, text] = [
    readProse(row.title),
    readProse(row.subtitle),
    readProse(row.narrative) || readProse(row.text),
  ];
  const facts = sanitiseList(readList(row.facts).map(stripFrames)).filter(Boolean);
  const [role, weight] = manual ? (["note", 0.8] as const) : (ROLE_AND_WEIGHT.get(type) ?? (["finding", 0.5] as const));
  // The briefing shows a title alone, and claude-mem's titles often leave the fact itself to the subtitle.
  const heading = oneLine([title, !manual && subtitle].filter(Boolean).join(" — "));
  return {
    kind: "observation",
    type,
    role,
    weight,
    title: clip(heading || oneLine(text || (facts[0] ?? "")), TITLE_CHARS),
    text: heading.length > TITLE_CHARS ? clip(`${heading}\n${text}`, BODY_CHARS) : text,
    facts,
    concepts: sanitiseList(readList(row.concepts)),
    files: [...readList(row.files_modified), ...readList(row.files_read)],
    // An agent can save a note by hand too, so none of these is the user's own word.
    provenance: "agent",
  };
}

function readSummary(row: Row): Wording {
  const part = (column: string): string => readProse(row[column], SUMMARY_PART_CHARS);
  const content = summaryContent({
    request: part("request"),
    investigated: part("investigated"),
    learned: part("learned"),
    completed: part("completed"),
    nextSteps: part("next_steps"),
  });
  const notes = oneLine(part("notes"));
  return {
    ...content,
    kind: "summary",
    text: [content.text, notes && `Notes: ${notes}`].filter(Boolean).join("\n"),
    files: [...readList(row.files_edited), ...readList(row.files_read)],
    provenance: "agent",
  };
}

/** claude-mem keeps what a host sends in the user's name as a prompt too. */
function readPromptRow(row: Row): Wording {
  const { kind, text } = readPrompt(readString(row.prompt_text));
  return { kind: "passage", type: kind, text: readProse(text), provenance: kind === "prompt" ? "user" : "agent" };
}

export const READERS = { observation: readObservation, summary: readSummary, prompt: readPromptRow };
