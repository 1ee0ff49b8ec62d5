import { choice, flag, integer } from "./declare.ts";

export const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;

export const general = {
  logLevel: choice("info", { choices: LOG_LEVELS, help: "The least severe messages that go to mem.log." }),
};

export const code = {
  readGate: flag(false, {
    help: "Deny the first whole read of a large code file that has memories, and give its outline and history instead.",
  }),
  readGateBytes: integer(32 * 1024, { min: 1, max: 1024 * 1024, help: "The smallest file that the read gate stops." }),
};

export const upkeep = {
  retentionDays: integer(0, {
    min: 0,
    max: 36_500,
    help: "Empty raw events older than this many days. Their memories stay. 0 keeps everything.",
  }),
};
