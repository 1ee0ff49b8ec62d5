import type { Check } from "../../core/check.ts";
import { hostChecks } from "../../install/checks.ts";
import { lastHookTime } from "../../store/sessions.ts";
import type { Patient } from "../check.ts";

export default function examine({ db }: Patient): Promise<Check[]> {
  return hostChecks((host) => db && lastHookTime(db, host));
}
