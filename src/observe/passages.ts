/** Cuts events into passages. Every prompt, reply, command and output is in one, and nothing is reworded. */
import type { Call, Event } from "../core/event.ts";
import { BUILTIN, OUTPUT_TYPES } from "../core/memory.ts";
import { clip, hashParts, oneLine, splitIntoPieces } from "../core/text.ts";
import { fingerprint, WORDING, wordingValues } from "../store/content.ts";
import { type Db, selectRows } from "../store/database.ts";
import { type NewMemory, saveMemory } from "../store/save.ts";
import { moveTextToPassages, type PassageText, type StoredEvent, type TurnRow } from "../store/turns.ts";
import { describeTurn } from "./memories.ts";

/** Prose changes subject quickly, so its passages are short. In output, an excerpt picks out the lines that match. */
const PROSE_CHARS = 500;
const OUTPUT_CHARS = 1200;
const LEAD_CHARS = 160;
const TITLE_CHARS = 80;

type Passage = NewMemory & { text: string; evidence: [number] };

/** A passage's title: what it came from, where its text does not show that. */
function describeCall({ action, input, files, tool }: Call): string {
  if (action === "edit") return files.join(", ");
  if (action === "run") return input.slice(0, 1000).replace(/^cd \S+ *(?:&&|;)/, "");
  return action === "search" ? input.slice(0, 1000) : action === "other" ? tool : "";
}

function searchableText({ call, text }: Event): string {
  if (!call) return text;
  // The output of an edit or a plan is only an acknowledgement, or lines that the input already holds.
  const echoes = (call.action === "edit" || call.action === "plan") && !call.failed;
  return echoes ? call.input : `${call.input}\n${text}`;
}

/** A heading, or a line that ends in a colon, moves from the end of a slice to the start of what it introduces. */
function sliceProse(text: string): string[] {
  let [from, to] = [0, 0];
  return splitIntoPieces(text, PROSE_CHARS).map((slice, index, all) => {
    to = text.indexOf(slice, to) + slice.length;
    const last = slice.slice(slice.lastIndexOf("\n") + 1);
    const movable = last !== slice && index < all.length - 1 && last.length <= LEAD_CHARS;
    const start = from;
    from = movable && /^#+ |:\**$|^\*\*.*\*\*$/.test(last) ? to - last.length : to;
    return text.slice(start, from).trim();
  });
}

function cutPassages(turn: TurnRow, event: StoredEvent): Passage[] {
  const { id, key, kind, call, time } = event;
  if (kind === "stop" || kind === "start" || kind === "end" || call?.action === "read") return [];
  const type = call?.action ?? kind;
  const title = call ? clip(oneLine(describeCall(call)), TITLE_CHARS) : "";
  const provenance = kind === "prompt" ? "user" : call ? "tool" : "agent";
  const common = { ...describeTurn(turn), kind: "passage", observer: BUILTIN, type, title, time, provenance } as const;
  const texts = OUTPUT_TYPES.includes(type)
    ? splitIntoPieces(searchableText(event), OUTPUT_CHARS)
    : sliceProse(searchableText(event));
  const files = call?.files ?? [];
  return texts.map((text, index) => ({ ...common, text, files, gid: hashParts(key, String(index)), evidence: [id] }));
}

/**
 * Inserts in one statement the passages that are neither stored, forgotten nor repeats, which is several times faster
 * than saving each. Returns their ids by global id.
 */
function insertNewPassages(db: Db, turn: TurnRow, passages: Passage[]): Map<string, number> {
  const columns = `${WORDING}, gid, time, provenance, fingerprint`;
  db.query(`CREATE TEMP TABLE IF NOT EXISTS staged (${columns} UNIQUE, event)`).run();
  const stage = db.query(`INSERT OR IGNORE INTO staged VALUES (${"?, ".repeat(12)} ?)`);
  for (const each of passages)
    stage.run(...wordingValues(each), each.gid, each.time, each.provenance, fingerprint(each), each.evidence[0]);
  const insert = `INSERT INTO memories (${columns}, kind, weight, spent_tokens, observer, device, project_id, origin, session_id, turn_id, branch)
       SELECT ${columns}, 'passage', 0.5, 0, ?, (SELECT value ->> '$' FROM state WHERE key = 'device'), ?, ?, ?, ?, ? FROM staged s
       WHERE NOT EXISTS (SELECT 1 FROM tombstones WHERE key = s.gid) AND NOT EXISTS (SELECT 1 FROM memories WHERE gid = s.gid)
         AND NOT EXISTS (SELECT 1 FROM memories WHERE fingerprint = +s.fingerprint) ORDER BY s.rowid RETURNING gid, id`;
  const added = db.query(insert).values(BUILTIN, turn.projectId, turn.origin, turn.sessionId, turn.id, turn.branch);
  db.query("INSERT OR IGNORE INTO evidence SELECT id, event FROM staged CROSS JOIN memories USING (gid)").run();
  db.query("DELETE FROM staged").run();
  return new Map(added as [string, number][]);
}

/** Stores the passages of some events of a turn. Each event then drops its own copy of their text. */
export function savePassages(db: Db, turn: TurnRow, events: StoredEvent[]): void {
  const byEvent = events.map((event) => cutPassages(turn, event));
  const added = insertNewPassages(db, turn, byEvent.flat());
  for (const [index, event] of events.entries()) {
    const held = (byEvent[index] ?? []).flatMap((passage) => {
      const id = added.get(passage.gid);
      if (id) return { id, text: passage.text };
      // The text is read back from the store, since the user may have edited the passage.
      return selectRows<PassageText>(db, "SELECT id, text FROM memories WHERE id = ?", saveMemory(db, passage));
    });
    moveTextToPassages(db, event, held);
  }
}
