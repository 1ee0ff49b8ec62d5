/**
 * A teammate's records get global ids and sessions of their own, under a prefix. So nothing that they send can name a
 * memory, an event or a session of this user's, let alone change or forget one.
 */

import { TITLE_CHARS } from "../core/memory.ts";
import { clip, oneLine } from "../core/text.ts";
import { DAY_MS } from "../core/time.ts";
import { firstClocks } from "../export/export.ts";
import { sanitise } from "../export/fields.ts";
import type { AnyRecord, RecordOf } from "../export/records.ts";

export const TEAM_PREFIX = "team-";
/** Limits on a teammate's ids (before the prefix) and name, so that they stay valid on the user's own remote. */
const ID_CHARS = 90;
const AUTHOR_CHARS = 60;

/** A memory as a team may see it: without the user's pins, edit history and other personal fields. */
export function withoutPersonalParts(memory: RecordOf<"memory">): RecordOf<"memory"> {
  const untouched = { editedAt: null, pinned: false, acts: {}, history: [], proposed: false };
  // A rule's fields hold the user's words as they typed them.
  const fields = memory.role === "rule" ? {} : memory.fields;
  return { ...memory, ...untouched, fields, origin: null, scope: "project" };
}

const prefixed = (id: string): string => TEAM_PREFIX + id.slice(0, ID_CHARS);

/** The name in a file's header, and the device whose branch has the file. */
export type Sender = { author: string; device: string };

/** Adds a note's text to its title, since the note becomes a finding, of which a briefing shows only the title. */
function makeFullTitle({ role, title, text }: RecordOf<"memory">): string {
  const saysMore = role === "note" && text && !oneLine(text).startsWith(title.replace(/…$/, ""));
  return saysMore ? sanitise(oneLine(`${title} — ${text}`), TITLE_CHARS) : title;
}

function markAsTeammates(record: RecordOf<"memory">, sender: Sender): RecordOf<"memory"> {
  const { id, turn, evidence, ...shared } = record;
  const { gid, role, session, supersededBy, time, clocks = firstClocks(record) } = record;
  return {
    ...withoutPersonalParts(shared),
    gid: prefixed(gid),
    // A briefing would present a note as the user's own words. A rule is safe: a teammate's waits for acceptance.
    role: role === "note" ? "finding" : role,
    title: makeFullTitle(record),
    session: session && { host: session.host, ref: prefixed(oneLine(session.ref)) },
    // A date in the future would keep it first in every briefing.
    time: time > Date.now() + DAY_MS ? Date.now() : time,
    provenance: "teammate",
    ...sender,
    supersededBy: supersededBy && prefixed(supersededBy),
    clocks: { ...clocks, project: 0 },
  };
}

/** The record to store, or the reason why a teammate may not send it. A header sets `sender.author`. */
export function fromTeammate(record: AnyRecord, sender: Sender): AnyRecord | string {
  if (record.record === "memory" && record.kind !== "passage") return markAsTeammates(record, sender);
  if (record.record === "drop") return { ...record, gid: prefixed(record.gid) };
  if (record.record === "tombstone") return { record: "tombstone", key: prefixed(record.key), time: record.time };
  if (record.record !== "header") return "not for a team's remote";
  sender.author = clip(oneLine(record.author ?? ""), AUTHOR_CHARS) || sender.author;
  return record;
}
