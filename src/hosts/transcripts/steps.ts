/** A parser for the transcripts whose rows plainly state prompts, replies, calls and results. */
import type { Draft } from "../../core/event.ts";
import type { TranscriptParser } from "../host.ts";
import { asText, type Fields } from "../loose.ts";
import * as rows from "./reading.ts";

export type Step =
  /** Applies to the steps that follow. A subagent's prompts and replies are left out. */
  | { at: { time?: unknown; session?: unknown; cwd?: unknown; agent?: string } }
  /** `id` names the prompt for `rewindTo`, and `ref` is the draft's. */
  | { prompt: string; relayed?: boolean; id?: unknown; ref?: string }
  | { rewindTo: unknown }
  | { reply: string }
  | { stop: string }
  | { compact: string }
  | { skip: string }
  /** A call, with its result when the row has both. */
  | { id?: unknown; tool: unknown; input: unknown; result?: Result }
  /** With no `id`, it belongs to the oldest call that waits. */
  | { id?: unknown; result: Result }
  /** The calls that still wait will get no result. */
  | { abandon: true };

interface Result {
  output: unknown;
  failed: boolean | null;
}

/** With `useIds` a call is keyed on its id, as the host's hooks key it. Otherwise both key it on its content. */
export function stepParser(first: rows.RowPlace, useIds: boolean, readRow: (row: Fields) => Step[]): TranscriptParser {
  const calls = new Map<string, rows.OpenCall>();
  const promptIds: unknown[] = [];
  const skipped: string[] = [];
  let place = first;
  let unnamed = 0;

  function readStep(step: Step): Draft[] {
    if ("at" in step) {
      const { time, session, cwd, agent = place.agent } = step.at;
      place = { ...place, time: rows.parseTime(time) ?? place.time, agent: agent || undefined };
      Object.assign(place, { session: asText(session) || place.session, cwd: asText(cwd) || place.cwd });
      return [];
    }
    if ("abandon" in step) return rows.abandon(calls, skipped);
    if ("skip" in step) skipped.push(step.skip);
    if ("tool" in step || "result" in step) return readCall(step);
    if (place.agent || "skip" in step) return [];
    if ("reply" in step) return rows.said(place, "reply", step.reply);
    if ("stop" in step) return rows.said(place, "stop", step.stop);
    if ("compact" in step) return [{ ...place, kind: "compact", text: step.compact.trim() }];
    if ("rewindTo" in step) {
      const from = promptIds.indexOf(step.rewindTo);
      return rows.undone(place, from < 0 ? 0 : promptIds.splice(from).length);
    }
    const drafts = rows.prompted({ ...place, relayed: step.relayed }, step.prompt, step.ref);
    if (drafts.length > 0) promptIds.push(step.id);
    return drafts;
  }

  function readCall(step: Extract<Step, { tool: unknown } | { result: Result }>): Draft[] {
    const id =
      asText(step.id) || ("tool" in step ? `${place.agent ?? ""}call-${unnamed++}` : (calls.keys().next().value ?? ""));
    if ("tool" in step) rows.hold(calls, id, { place, tool: asText(step.tool), input: step.input });
    const call = step.result && rows.take(calls, id);
    return call && step.result ? [rows.called(place, { ...call, ...step.result }, useIds ? id : "")] : [];
  }

  return { skipped, read: (row) => readRow(row).flatMap(readStep), finish: () => rows.abandon(calls, skipped) };
}
