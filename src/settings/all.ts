import { briefing } from "./briefing.ts";
import { capture } from "./capture.ts";
import type { Setting } from "./declare.ts";
import { embedding } from "./embedding.ts";
import { code, general, upkeep } from "./general.ts";
import { observer } from "./observer.ts";
import { recall } from "./recall.ts";
import { transfer } from "./transfer.ts";

/** Settings under the headings that the reference page and the viewer show. */
export const SETTING_GROUPS: Record<string, Record<string, Setting>> = {
  Capture: capture,
  Briefing: briefing,
  Recall: recall,
  Code: code,
  Embedding: embedding,
  Observer: observer,
  Upkeep: upkeep,
  "Export and sync": transfer,
  General: general,
};

export const SETTINGS = {
  ...capture,
  ...briefing,
  ...recall,
  ...code,
  ...embedding,
  ...observer,
  ...upkeep,
  ...transfer,
  ...general,
};

export type SettingKey = keyof typeof SETTINGS;
export type Settings = { [Key in SettingKey]: (typeof SETTINGS)[Key]["fallback"] };

export const SETTING_KEYS = Object.keys(SETTINGS) as SettingKey[];
