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
/** With the prefix, these must still be valid when they go on to the user's own remote. */
const ID_CHARS = 90;
const AUTHOR_CHARS = 60;

/** A memory without what stays with its user when it goes to their team. */
export function withoutPersonalParts(memory: RecordOf<"memory">): RecordOf<"memory"> {
  const untouched = { editedAt: null, pinned: false, acts: {}, history: [], proposed: false };
  // A rule's fields hold the user's words as they typed them.
  const fields = memory.role === "rule" ? {} : memory.fields;
  return { ...memory, ...untouched, fields, origin: null, scope: "project" };
}

const prefixed = (id: string): string => TEAM_PREFIX + id.slice(0, ID_CHARS);

/** The name in a file's header, and the device whose branch has the file. */
export type Sender = { author: string; device: string };

/** A note is briefed by its text, and a finding by its title alone. */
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
    // A note is briefed as the user's word. A rule is not, while its provenance is a teammate.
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

/** The record as it is kept here, or why a teammate may not send it. A header names the sender. */
export function fromTeammate(record: AnyRecord, sender: Sender): AnyRecord | string {
  if (record.record === "memory" && record.kind !== "passage") return markAsTeammates(record, sender);
  if (record.record === "drop") return { ...record, gid: prefixed(record.gid) };
  if (record.record === "tombstone") return { record: "tombstone", key: prefixed(record.key), time: record.time };
  if (record.record !== "header") return "not for a team's remote";
  sender.author = clip(oneLine(record.author ?? ""), AUTHOR_CHARS) || sender.author;
  return record;
}
