import { choice } from "./declare.ts";

export const LOG_LEVELS = ["debug", "info", "warn", "error"] as const;

export const general = {
  logLevel: choice("info", { choices: LOG_LEVELS, help: "The least severe messages that go to mem.log." }),
};
