import { integer } from "./declare.ts";

export const upkeep = {
  retentionDays: integer(0, {
    min: 0,
    max: 36_500,
    help: "Empty raw events older than this many days. Their memories stay. 0 keeps everything.",
  }),
};
