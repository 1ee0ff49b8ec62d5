/** The settings as a form. */

import * as v from "valibot";
import { changeSetting } from "../../curate/setting.ts";
import { SETTING_GROUPS, type SettingKey } from "../../settings/all.ts";
import { loadConfig, settingsPath } from "../../settings/load.ts";
import { nameVariable } from "../../settings/names.ts";
import { displayValue } from "../../settings/save.ts";
import { call, NOTHING } from "./call.ts";

export const settings = call(NOTHING, () => {
  const { settings: values, sources, problems } = loadConfig();
  const groups = Object.entries(SETTING_GROUPS).map(([name, group]) => ({
    name,
    fields: Object.entries(group).map(([declared, { form, help, choices, secret }]) => {
      const key = declared as SettingKey;
      const value: unknown = values[key];
      const shown = Array.isArray(value) && !secret ? value.join("\n") : displayValue(key, value);
      return { key, form, help, choices, secret, value: shown, source: sources[key], variable: nameVariable(key) };
    }),
  }));
  return { groups: groups.filter(({ fields }) => fields.length > 0), problems, path: settingsPath() };
});

/** Without a value, the setting returns to its default. The answer is a list of warnings. */
export const saveSetting = call(
  v.object({ key: v.string(), value: v.optional(v.union([v.string(), v.array(v.string())])) }),
  ({ key, value }) => changeSetting(key, value),
);
