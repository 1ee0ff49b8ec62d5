/** The user's changes to memory. */
import * as v from "valibot";
import { wakeDrain } from "../../capture/wake.ts";
import { accept, finish, restore, retire, setPinned, setScope } from "../../curate/acts.ts";
import { editMemory, StaleEdit } from "../../curate/edit.ts";
import { forgetNow } from "../../curate/forget/forget.ts";
import { findQuoting, type Plan, planForget } from "../../curate/forget/plan.ts";
import { describeSaved, NOTE_ROLES, type Note, remember } from "../../curate/remember.ts";
import { scrubNote } from "../../privacy/note.ts";
import { type Db, write } from "../../store/database.ts";
import { requireMemory } from "../../store/memories.ts";
import { COUNT, type Context, call, IN_PROJECT, readScope } from "./call.ts";

const CHANGES = {
  accept,
  finish,
  retire,
  restore,
  pin: (db, id) => setPinned(db, id, true),
  unpin: (db, id) => setPinned(db, id, false),
  makeLocal: (db, id) => setScope(db, id, "project"),
  makeGlobal(db, id) {
    accept(db, id);
    setScope(db, id, "user");
  },
} satisfies Record<string, (db: Db, id: number) => void>;

const IDS = { ids: v.array(COUNT) };
const WORDING = v.partial(
  v.object({ type: v.string(), title: v.string(), text: v.string(), facts: v.array(v.string()) }),
);

/** Changes all of the memories, or none. */
export const change = call(
  v.object({ ...IDS, name: v.picklist(Object.keys(CHANGES) as (keyof typeof CHANGES)[]) }),
  ({ ids, name }, { db }) => {
    write(db, () => {
      for (const id of ids) CHANGES[name](db, id);
    });
    wakeDrain();
  },
);

/** When someone else has changed the same part since it was `seen`, nothing is saved, and `clash` says so. */
export const edit = call(v.object({ id: COUNT, wording: WORDING, seen: WORDING }), ({ id, wording, seen }, { db }) => {
  try {
    editMemory(db, requireMemory(db, id), { ...wording, seen });
  } catch (error) {
    if (error instanceof StaleEdit) return { clash: error.message, memory: requireMemory(db, id) };
    throw error;
  }
  wakeDrain();
  return { memory: requireMemory(db, id), removed: scrubNote(Object.values(wording).flat().join("\n")).removed };
});

export const add = call(
  v.object({
    ...IN_PROJECT,
    text: v.string(),
    role: v.optional(v.picklist(NOTE_ROLES)),
    pinned: v.boolean(),
    replaces: v.optional(COUNT),
  }),
  async ({ project, ...typed }, context) => {
    const note: Note = { ...typed, ...readScope(context, { project }), by: "user" };
    const saved = remember(context.db, note);
    wakeDrain();
    return { id: saved.id, message: await describeSaved(context.db, saved, note) };
  },
);

async function planForgetting(ids: number[], { db, catchUp }: Context): Promise<Plan> {
  await catchUp(db);
  return planForget(db, { ids: ids.map((id) => requireMemory(db, id).id) });
}

/** The other memories that would still quote these after they are forgotten. */
export const quoting = call(v.object(IDS), async ({ ids }, context) =>
  findQuoting(context.db, await planForgetting(ids, context)),
);

export const forget = call(v.object(IDS), async ({ ids }, context) => {
  await forgetNow(context.db, await planForgetting(ids, context));
  wakeDrain();
});
