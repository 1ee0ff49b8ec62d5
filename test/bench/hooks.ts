import { sandbox } from "../support/sandbox.ts";
import { race, raceTable } from "./measure.ts";
import { HOOK_TARGETS, hookCases } from "./payloads.ts";
import { importRealSessions } from "./stores.ts";

export default async function () {
  const box = sandbox();
  const { "git-sync": cwd } = await importRealSessions(box);
  return `On the 27 real sessions.\n\n${raceTable(await race(hookCases(box, cwd), 60), HOOK_TARGETS)}`;
}
