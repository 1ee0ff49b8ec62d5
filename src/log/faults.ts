/** Unresolved faults, one file each, so that they can be recorded and reported even when the database has failed. */
import { attempt, errorMessage } from "../core/errors.ts";
import { deleteCopies, listCopies, readNewestCopy, writeWithFallback } from "../core/fallback-folder.ts";
import { clip, oneLine } from "../core/text.ts";
import { scrub } from "../privacy/scrub/scrub.ts";
import { log } from "./log.ts";

const FAULT_CHARS = 400;
const REPORTED = ".told";

export type Fault = { name: string; message: string };

/** A failed write is ignored: the fault is then found and reported again at each session start. */
const attemptWrite = (name: string, text: string): void => attempt(() => writeWithFallback(`faults/${name}`, text));

/** Records a fault until `clearFault`, and logs it when it is new. */
export function raiseFault(name: string, what: unknown): Fault {
  const message = clip(oneLine(scrub(errorMessage(what))), FAULT_CHARS);
  if (readNewestCopy(`faults/${name}`) !== message) {
    log("error", name, message);
    attemptWrite(name, message);
  }
  return { name, message };
}

export function clearFault(name: string): void {
  for (const file of listCopies("faults"))
    if (file === name || file === name + REPORTED) deleteCopies(`faults/${file}`);
}

export function listFaults(): Fault[] {
  return listCopies("faults")
    .filter((name) => !name.includes("."))
    .map((name) => ({ name, message: readNewestCopy(`faults/${name}`) ?? "" }));
}

/** Returns the faults that no session has been told of yet, and marks them as told. */
export function takeUnreported(faults: Fault[]): Fault[] {
  const untold = faults.filter((fault) => readNewestCopy(`faults/${fault.name}${REPORTED}`) === undefined);
  for (const fault of untold) attemptWrite(fault.name + REPORTED, "");
  return untold;
}
