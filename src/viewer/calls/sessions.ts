/** Sessions, and one of them as a conversation. */
import * as v from "valibot";
import { readConversation } from "../../history/conversation.ts";
import { readHandoff, renderHandoff } from "../../history/handoff.ts";
import { listSessions, requireSession } from "../../history/sessions.ts";
import { findEvent } from "../queries.ts";
import { foldEvent } from "../turns.ts";
import { COUNT, call, IN_PROJECT, PAGE, scopeIn } from "./call.ts";

export const sessions = call(v.object({ ...IN_PROJECT, ...PAGE }), ({ project, offset, limit }, context) => {
  const found = listSessions(context.db, scopeIn(context, { project }).filter, offset + limit + 1);
  return { list: found.slice(offset, offset + limit), more: found.length > offset + limit };
});

export const conversation = call(v.object({ session: v.string(), ...PAGE }), ({ session, offset, limit }, { db }) => {
  const about = requireSession(db, session);
  const found = readConversation(db, about.rowId, offset, limit + 1);
  const turns = found.slice(0, limit).map((turn) => ({ ...turn, events: turn.events.map(foldEvent) }));
  return { about, turns, more: found.length > limit };
});

export const event = call(v.object({ id: COUNT }), ({ id }, { db }) => findEvent(db, id));

export const handoff = call(v.object({ session: v.string() }), ({ session }, { db, here }) =>
  renderHandoff(readHandoff(db, requireSession(db, session), here)),
);
