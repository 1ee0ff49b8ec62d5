/** The user's changes to memory. */
import * as v from "valibot";
import { wakeDrain } from "../../capture/wake.ts";
import { MemError } from "../../core/errors.ts";
import { digestOf } from "../../core/text.ts";
import { setPinned } from "../../curate/acts.ts";
import { editMemory } from "../../curate/edit.ts";
import { forgetNow } from "../../curate/forget/forget.ts";
import { type Plan, planForget } from "../../curate/forget/plan.ts";
import { remember } from "../../curate/remember.ts";
import { memoriesById, requireMemory } from "../../store/memories.ts";
import { COUNT, type Context, call, IN_PROJECT, scopeIn } from "./call.ts";

const PREVIEW_ROWS = 50;

export const pin = call(v.object({ id: COUNT, pinned: v.boolean() }), ({ id, pinned }, { db }) =>
  setPinned(db, requireMemory(db, id).id, pinned),
);

export const edit = call(
  v.object({
    id: COUNT,
    type: v.string(),
    title: v.string(),
    text: v.string(),
    facts: v.optional(v.array(v.string())),
  }),
  ({ id, ...changes }, { db }) => {
    editMemory(db, requireMemory(db, id), changes);
    wakeDrain();
  },
);

export const add = call(
  v.object({ ...IN_PROJECT, text: v.string(), type: v.string(), pinned: v.boolean(), replaces: v.optional(COUNT) }),
  ({ project: address, ...note }, context) => {
    const { project, place } = scopeIn(context, { project: address });
    const { id } = remember(context.db, { ...note, project, place, by: "user" });
    wakeDrain();
    return id;
  },
);

async function planFor(id: number, { db, catchUp }: Context): Promise<Plan & { seal: string }> {
  await catchUp(db);
  const plan = planForget(db, { ids: [requireMemory(db, id).id] });
  return { ...plan, seal: digestOf(JSON.stringify(plan)) };
}

/** What forgetting a memory would take with it, and a seal that `forget` needs as proof that this was shown. */
export const previewForget = call(v.object({ id: COUNT }), async ({ id }, context) => {
  const { memories, events, sessions, seal } = await planFor(id, context);
  const others = memoriesById(context.db, memories).filter((memory) => memory.id !== id);
  const stated = others.toSorted((a, b) => Number(a.kind === "passage") - Number(b.kind === "passage"));
  return {
    seal,
    counts: { memories: memories.length, events: events.length, sessions: sessions.length },
    others: stated.slice(0, PREVIEW_ROWS),
  };
});

export const forget = call(v.object({ id: COUNT, seal: v.string() }), async ({ id, seal }, context) => {
  const plan = await planFor(id, context);
  if (plan.seal !== seal) throw new MemError("nothing was forgotten, because the list has changed. Look at it again");
  await forgetNow(context.db, plan);
  wakeDrain();
});
