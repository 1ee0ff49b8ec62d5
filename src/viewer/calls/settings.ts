/** The settings as a form, and the briefing that they give. */

import * as v from "valibot";
import { nextBriefing } from "../../capture/brief.ts";
import { byteLength } from "../../core/text.ts";
import { changeSetting } from "../../curate/setting.ts";
import { whyExcluded } from "../../privacy/exclusion.ts";
import { SETTING_GROUPS, type SettingKey } from "../../settings/all.ts";
import { CONTEXT_CEILING_BYTES } from "../../settings/briefing.ts";
import { loadConfig, settingsPath } from "../../settings/load.ts";
import { variableOf } from "../../settings/names.ts";
import { displayValue } from "../../settings/save.ts";
import { call, IN_PROJECT, NOTHING, scopeIn } from "./call.ts";

export const settings = call(NOTHING, () => {
  const { settings: values, sources, problems } = loadConfig();
  const groups = Object.entries(SETTING_GROUPS).map(([name, group]) => ({
    name,
    fields: Object.entries(group).map(([declared, { form, help, choices, secret }]) => {
      const key = declared as SettingKey;
      const value: unknown = values[key];
      const shown = Array.isArray(value) && !secret ? value.join("\n") : displayValue(key, value);
      return { key, form, help, choices, secret, value: shown, source: sources[key], variable: variableOf(key) };
    }),
  }));
  return { groups: groups.filter(({ fields }) => fields.length > 0), problems, path: settingsPath() };
});

/** Without a value, the setting returns to its default. */
export const saveSetting = call(
  v.object({ key: v.string(), value: v.optional(v.union([v.string(), v.array(v.string())])) }),
  ({ key, value }) => changeSetting(key, value),
);

export const briefing = call(v.object(IN_PROJECT), async (input, context) => {
  const { settings: values } = loadConfig();
  const { project, place } = scopeIn(context, input);
  const exclusion = whyExcluded(place, values);
  const next = project && !exclusion ? await nextBriefing(context.db, values, project, place) : undefined;
  return {
    project: project?.name ?? place.name,
    exclusion,
    text: next?.text ?? "",
    dropped: next?.dropped ?? [],
    bytes: byteLength(next?.text ?? ""),
    budget: values.contextBudget,
    ceiling: CONTEXT_CEILING_BYTES,
  };
});
