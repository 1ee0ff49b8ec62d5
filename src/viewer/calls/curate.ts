/** The user's changes to memory and to the settings. */
import * as v from "valibot";
import { wakeDrain } from "../../capture/wake.ts";
import { accept, changeEach, finish, restore, retire, setPinned, setScope } from "../../curate/acts.ts";
import { editMemory, StaleEdit } from "../../curate/edit.ts";
import { forgetNow } from "../../curate/forget/forget.ts";
import { findQuoting, type Plan, planForget } from "../../curate/forget/plan.ts";
import { NOTE_ROLES, saveNote } from "../../curate/remember.ts";
import { changeSetting } from "../../curate/setting.ts";
import { scrubNote } from "../../privacy/note.ts";
import type { Db } from "../../store/database.ts";
import { requireMemory } from "../../store/memories.ts";
import { COUNT, type Context, call, IN_PROJECT } from "./call.ts";

const CHANGES = {
  accept,
  finish,
  retire,
  restore,
  pin: (db, id) => setPinned(db, id, true),
  unpin: (db, id) => setPinned(db, id, false),
  makeLocal: (db, id) => setScope(db, id, "project"),
  makeGlobal: (db, id) => accept(db, id, "user"),
} satisfies Record<string, (db: Db, id: number) => void>;

const [TEXT, LINES, IDS] = [v.string(), v.array(v.string()), v.array(COUNT)];
const CHANGE_NAME = v.picklist(Object.keys(CHANGES) as (keyof typeof CHANGES)[]);
const WORDING = v.partial(v.object({ type: TEXT, title: TEXT, text: TEXT, facts: LINES }));
const NOTE = { text: TEXT, role: v.optional(v.picklist(NOTE_ROLES)), pinned: v.boolean(), replaces: v.optional(COUNT) };

/** Changes all of the memories, or none. */
export const change = call({ ids: IDS, name: CHANGE_NAME }, ({ ids, name }, { db }) => {
  changeEach(db, ids, ({ id }) => CHANGES[name](db, id));
});

/** When someone else has changed the same part since it was `seen`, nothing is saved, and `clash` says so. */
export const edit = call({ id: COUNT, wording: WORDING, seen: WORDING }, ({ id, wording, seen }, { db }) => {
  try {
    changeEach(db, [id], (memory) => editMemory(db, memory, { ...wording, seen }));
  } catch (error) {
    if (error instanceof StaleEdit) return { clash: error.message, memory: requireMemory(db, id) };
    throw error;
  }
  return { memory: requireMemory(db, id), removed: scrubNote(Object.values(wording).flat().join("\n")).removed };
});

export const add = call({ ...IN_PROJECT, ...NOTE }, ({ project, ...typed }, { db, scope }) =>
  saveNote(db, { ...typed, ...scope, by: "user" }),
);

async function planForgetting(ids: number[], { db, catchUp }: Context): Promise<Plan> {
  await catchUp(db);
  return planForget(db, { ids: ids.map((id) => requireMemory(db, id).id) });
}

/** The other memories that would still quote these after they are forgotten. */
export const quoting = call({ ids: IDS }, async ({ ids }, context) =>
  findQuoting(context.db, await planForgetting(ids, context)),
);

export const forget = call({ ids: IDS }, async ({ ids }, context) => {
  await forgetNow(context.db, await planForgetting(ids, context));
  wakeDrain();
});

export const drain = call({}, (_, { db, catchUp }) => catchUp(db).then(() => wakeDrain()));

/** Without a value, the setting returns to its default. The answer is a list of warnings. */
export const saveSetting = call({ key: TEXT, value: v.optional(v.union([TEXT, LINES])) }, ({ key, value }) =>
  changeSetting(key, value),
);
