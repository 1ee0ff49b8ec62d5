/** A parser for the transcripts in which each row plainly states prompts, replies, calls and results. */
import type { Draft } from "../../core/event.ts";
import type { TranscriptParser } from "../host.ts";
import { asText, type Fields } from "../loose.ts";
import { called, hold, type OpenCall, prompted, type RowPlace, said, take, timeOf } from "./reading.ts";

/** A result with no `id` belongs to the oldest call that waits. */
export type Step =
  | { prompt: string; relayed?: boolean }
  | { reply: string }
  | { id: unknown; tool: unknown; input: unknown }
  | { id: unknown; output: unknown; failed: boolean | null };

export interface Row {
  time?: unknown;
  session?: unknown;
  cwd?: unknown;
  steps: Step[];
}

/** `idsInHooks` says that the host's hooks carry the calls' ids too. Otherwise both routes key a call on its content. */
export function stepParser(first: RowPlace, idsInHooks: boolean, readRow: (row: Fields) => Row): TranscriptParser {
  const calls = new Map<string, OpenCall>();
  let place = first;
  let unnamed = 0;

  function readStep(step: Step): Draft[] {
    if ("prompt" in step) return prompted({ ...place, relayed: step.relayed }, step.prompt);
    if ("reply" in step) return said(place, "reply", step.reply);
    if ("tool" in step) {
      hold(calls, asText(step.id) || `call-${unnamed++}`, { place, tool: asText(step.tool), input: step.input });
      return [];
    }
    const id = asText(step.id) || (calls.keys().next().value ?? "");
    const call = take(calls, id);
    return call ? [called(place, { ...call, ...step }, idsInHooks ? id : "")] : [];
  }

  return {
    read(row) {
      const { time, session, cwd, steps } = readRow(row);
      place = {
        ...place,
        time: timeOf(time) ?? place.time,
        session: asText(session) || place.session,
        cwd: asText(cwd) || place.cwd,
      };
      return steps.flatMap(readStep);
    },
    finish: () => [],
  };
}
