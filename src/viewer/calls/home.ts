/** A project's state: its next briefing line by line, and what is kept but not told. */
import * as v from "valibot";
import { nextBriefing } from "../../capture/brief.ts";
import type { Memory } from "../../core/memory.ts";
import { byteLength } from "../../core/text.ts";
import { listTodos } from "../../history/todos.ts";
import { whyExcluded } from "../../privacy/exclusion.ts";
import { SECTIONS } from "../../recall/briefing/sections.ts";
import { listRules } from "../../recall/rules.ts";
import { loadConfig } from "../../settings/load.ts";
import { memoriesById } from "../../store/memories.ts";
import { call, IN_PROJECT, readScope } from "./call.ts";

const UNTOLD_TODOS = 20;

export const home = call(v.object(IN_PROJECT), async (input, context) => {
  const { db } = context;
  const { settings } = loadConfig();
  const { project, place } = readScope(context, input);
  const exclusion = whyExcluded(place, settings);
  const next = project && !exclusion ? await nextBriefing(db, settings, project, place) : undefined;
  const { text = "", items = [], dropped = [] } = next ?? {};
  const withMemories = <Item extends { id: number }>(some: Item[]): (Item & { memory: Memory })[] =>
    some.flatMap((item) => memoriesById(db, [item.id]).map((memory) => ({ ...item, memory })));
  const isUntold = ({ id }: { id: number }): boolean => ![...items, ...dropped].some((item) => item.id === id);
  const { active, proposed } = listRules(db, settings, project?.id);
  return {
    project: project?.name ?? place.name,
    branch: place.branch,
    exclusion,
    text,
    bytes: byteLength(text),
    budget: settings.contextBudget,
    sections: Object.entries(SECTIONS).map(([name, heading]) => ({
      name,
      heading,
      lines: withMemories(items.filter(({ section }) => section === name)),
    })),
    dropped: withMemories(dropped),
    proposed,
    untoldRules: active.filter(isUntold),
    untoldTodos: withMemories(project ? listTodos(db, project.id, UNTOLD_TODOS).filter(isUntold).reverse() : []),
  };
});
