/** Unresolved faults, one file each, so that they can be recorded and reported even when the database has failed. */
import { attempt, errorMessage } from "../core/errors.ts";
import { discard, keep, listKept, readKept } from "../core/fallback-folder.ts";
import { clip, oneLine } from "../core/text.ts";
import { scrub } from "../privacy/scrub/scrub.ts";
import { log } from "./log.ts";

const FAULT_CHARS = 400;
const TOLD = ".told";

export type Fault = { name: string; message: string };

/** A failed write is ignored: the fault is then found and reported again at each session start. */
const attemptWrite = (name: string, text: string): void => attempt(() => keep(`faults/${name}`, text));

/** Records a fault until `clearFault`, and logs it when it is new. */
export function raiseFault(name: string, what: unknown): Fault {
  const message = clip(oneLine(scrub(errorMessage(what))), FAULT_CHARS);
  if (readKept(`faults/${name}`) !== message) {
    log("error", name, message);
    attemptWrite(name, message);
  }
  return { name, message };
}

export function clearFault(name: string): void {
  for (const file of listKept("faults")) if (file === name || file === name + TOLD) discard(`faults/${file}`);
}

export function listFaults(): Fault[] {
  return listKept("faults")
    .filter((name) => !name.includes("."))
    .map((name) => ({ name, message: readKept(`faults/${name}`) ?? "" }));
}

/** Returns the faults that no session has been told of yet, and marks them as told. */
export function takeUntold(faults: Fault[]): Fault[] {
  const untold = faults.filter((fault) => readKept(`faults/${fault.name}${TOLD}`) === undefined);
  for (const fault of untold) attemptWrite(fault.name + TOLD, "");
  return untold;
}
