import { flag } from "./declare.ts";

export const recall = {
  recallOnPrompt: flag(true, { help: "With each prompt, add the memories that strongly match it." }),
  recallOnFailure: flag(true, { help: "When a command fails, add what fixed that error before." }),
  recallOnRead: flag(true, { help: "When a file is first read, add the decisions and gotchas recorded for it." }),
};
