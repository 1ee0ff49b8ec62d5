/** Cuts events into passages. Every prompt, reply, command and output is in one, and nothing is reworded. */
import type { Call, Event } from "../core/event.ts";
import { isOutput, type Provenance } from "../core/memory.ts";
import { slices } from "../core/slices.ts";
import { clip, hashParts, oneLine } from "../core/text.ts";
import { fingerprint, WORDING, wordingValues } from "../store/content.ts";
import type { Db } from "../store/database.ts";
import { type NewMemory, saveMemory } from "../store/save.ts";
import { type Held, type StoredEvent, shareText, type TurnRow } from "../store/turns.ts";
import { BUILTIN, describeTurn } from "./memories.ts";

/** Prose changes subject quickly. Output is matched by a line or two, which the excerpt then picks out. */
const PROSE_CHARS = 500;
const OUTPUT_CHARS = 1200;
const LEAD_CHARS = 160;
const TITLE_CHARS = 80;

/** A short verbatim slice of an event. */
interface Passage {
  type: string;
  /** What the slice came from, when it cannot be told from the slice: the command, the pattern or the files. */
  title: string;
  text: string;
  files: string[];
  provenance: Provenance;
}

function describeCall({ action, input, files, tool }: Call): string {
  if (action === "edit") return files.join(", ");
  if (action === "run") return input.slice(0, 1000).replace(/^cd \S+ *(?:&&|;)/, "");
  return action === "search" ? input.slice(0, 1000) : action === "other" ? tool : "";
}

function searchableText({ call, text }: Event): string {
  if (!call) return text;
  // These answer with a receipt, or with the lines that the input already holds.
  const echoes = (call.action === "edit" || call.action === "plan") && !call.failed;
  return echoes ? call.input : `${call.input}\n${text}`;
}

/** A heading, or a line that ends in a colon, moves from the end of a slice to the start of what it introduces. */
function sliceProse(text: string): string[] {
  let [from, to] = [0, 0];
  return slices(text, PROSE_CHARS).map((slice, index, all) => {
    to = text.indexOf(slice, to) + slice.length;
    const last = slice.slice(slice.lastIndexOf("\n") + 1);
    const movable = last !== slice && index < all.length - 1 && last.length <= LEAD_CHARS;
    const start = from;
    from = movable && /^#+ |:\**$|^\*\*.*\*\*$/.test(last) ? to - last.length : to;
    return text.slice(start, from).trim();
  });
}

function cutPassages(event: Event): Passage[] {
  const { kind, call } = event;
  if (kind === "stop" || kind === "start" || kind === "end" || call?.action === "read") return [];
  const type = call?.action ?? kind;
  const title = call ? clip(oneLine(describeCall(call)), TITLE_CHARS) : "";
  const provenance = kind === "prompt" ? "user" : call ? "tool" : "agent";
  const texts = isOutput(type) ? slices(searchableText(event), OUTPUT_CHARS) : sliceProse(searchableText(event));
  return texts.map((text) => ({ type, title, text, files: call?.files ?? [], provenance }));
}

type NewPassage = NewMemory & { evidence: [number] };

/**
 * Adds in one statement the passages that nothing in the store bears on, which is several times faster than saving each.
 * Returns their ids by global id.
 */
function addUnknown(db: Db, turn: TurnRow, passages: NewPassage[]): Map<string, number> {
  const columns = `${WORDING}, gid, time, provenance, fingerprint`;
  db.query(`CREATE TEMP TABLE IF NOT EXISTS staged (${columns} UNIQUE, event)`).run();
  const stage = db.query(`INSERT OR IGNORE INTO staged VALUES (${"?, ".repeat(12)} ?)`);
  for (const each of passages)
    stage.run(...wordingValues(each), each.gid, each.time, each.provenance, fingerprint(each), each.evidence[0]);
  const added = db
    .query(
      `INSERT INTO memories (${columns}, kind, weight, spent_tokens, observer, device, project_id, origin, session_id, turn_id, branch)
       SELECT ${columns}, 'passage', 0.5, 0, ?, (SELECT value ->> '$' FROM state WHERE key = 'device'), ?, ?, ?, ?, ? FROM staged s
       WHERE NOT EXISTS (SELECT 1 FROM tombstones WHERE key = s.gid) AND NOT EXISTS (SELECT 1 FROM memories WHERE gid = s.gid)
         AND NOT EXISTS (SELECT 1 FROM memories WHERE fingerprint = +s.fingerprint) ORDER BY s.rowid RETURNING gid, id`,
    )
    .values(BUILTIN, turn.projectId, turn.origin, turn.sessionId, turn.id, turn.branch);
  db.query("INSERT OR IGNORE INTO evidence SELECT id, event FROM staged CROSS JOIN memories USING (gid)").run();
  db.query("DELETE FROM staged").run();
  return new Map(added as [string, number][]);
}

/** Stores the passages of some events of a turn. Each event then drops its own copy of their text. */
export function savePassages(db: Db, turn: TurnRow, events: StoredEvent[]): void {
  const common = { ...describeTurn(turn), kind: "passage", observer: BUILTIN } as const;
  const byEvent = events.map((event) =>
    cutPassages(event).map((passage, index): NewPassage & Passage => ({
      ...common,
      ...passage,
      gid: hashParts(event.key, String(index)),
      time: event.time,
      evidence: [event.id],
    })),
  );
  const added = addUnknown(db, turn, byEvent.flat());
  for (const [index, event] of events.entries()) {
    const held = (byEvent[index] ?? []).flatMap((passage) => {
      const id = added.get(passage.gid);
      if (id) return { id, text: passage.text };
      // The stored text counts, since the user may have edited it.
      return db.query<Held, [number]>("SELECT id, text FROM memories WHERE id = ?").all(saveMemory(db, passage) ?? 0);
    });
    shareText(db, event, held);
  }
}
