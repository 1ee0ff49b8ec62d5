/**
 * Pi's sessions: a list in version 1, and later a tree through `id` and `parentId`. Rows are read in the order in which
 * they happened, since work on a branch that was left is still work that was done.
 */
import { digestOf } from "../../core/text.ts";
import type { TranscriptFormat } from "../host.ts";
import { asBlocks, asFields, asText, type Fields, isFields, messageText } from "../loose.ts";
import type { Folder } from "../places.ts";
import { firstPlace, INTERRUPTED, NO_RESULT, parseTime, USER_SHELL } from "./reading.ts";
import { type Step, stepParser } from "./steps.ts";

function readAssistant({ content, stopReason, errorMessage }: Fields): Step[] {
  const reply = { reply: messageText(content) };
  const calls = asBlocks(content, "toolCall");
  if (stopReason !== "aborted" && stopReason !== "error")
    return [reply, ...calls.map(({ id, name, arguments: input }) => ({ id, tool: name, input }))];
  // The calls of a message that was cut short are never run.
  const stop = stopReason === "aborted" ? INTERRUPTED : asText(errorMessage) || "error";
  return [reply, { stop }, ...calls.map(() => ({ skip: NO_RESULT }))];
}

function readMessage(message: Fields, time: number): Step[] {
  const { role, content, command, output, exitCode } = message;
  // A fork copies a row with its time. Its id will not do: it is short, and an upgrade from version 1 makes it up.
  const ref = digestOf(String(time), asText(command));
  if (role === "user") return [{ abandon: true }, { prompt: messageText(content), ref }];
  if (role === "assistant") return readAssistant(message);
  if (role === "toolResult")
    return [{ id: message.toolCallId, result: { output: content, failed: message.isError === true } }];
  // With `!!` the user keeps a command from the model, and so from its memory.
  if (role !== "bashExecution" || message.excludeFromContext) return [];
  const result = { output: { output, exitCode }, failed: message.cancelled === true };
  return [{ id: ref, tool: USER_SHELL, input: { command }, result }];
}

/** The format for Pi or OMP. Their rows are the same, so a file is OMP's when it lies in OMP's folder. */
export function piFormat(host: string, home: Folder): TranscriptFormat {
  return {
    host,
    recognises: (row) =>
      (row.type === "session" && typeof row.id === "string") ||
      (row.type === "message" && isFields(row.message) && typeof row.message.role === "string"),
    parser(path, known) {
      const first = firstPlace(/[\\/]\.omp[\\/]/.test(path) ? "omp" : host, path, known);
      let { time } = first;
      return stepParser(first, true, ({ type, timestamp, message, id, cwd, summary }) => {
        time = parseTime(timestamp) ?? parseTime(asFields(message).timestamp) ?? time;
        if (type === "session") return [{ at: { time, session: id, cwd } }];
        if (type === "compaction") return [{ at: { time } }, { compact: asText(summary) }];
        return type === "message" ? [{ at: { time } }, ...readMessage(asFields(message), time)] : [];
      });
    },
    folders: () => [home("sessions")],
  };
}
