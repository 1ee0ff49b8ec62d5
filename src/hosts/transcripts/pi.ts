/**
 * Pi's sessions: a list in version 1, and later a tree through `id` and `parentId`. Rows are read in the order in which
 * they happened, since work on a branch that was left is still work that was done.
 */

import type { Draft } from "../../core/event.ts";
import { digestOf } from "../../core/text.ts";
import type { TranscriptFormat, TranscriptParser } from "../host.ts";
import { asFields, asList, asText, type Fields, isFields, messageText } from "../loose.ts";
import type { Folder } from "../places.ts";
import {
  abandon,
  called,
  firstPlace,
  hold,
  INTERRUPTED,
  type OpenCall,
  prompted,
  type RowPlace,
  said,
  take,
  timeOf,
  USER_SHELL,
} from "./reading.ts";

/** The format for Pi or OMP. Their rows are the same, so a file is OMP's when it lies in OMP's folder. */
export function piFormat(host: string, home: Folder): TranscriptFormat {
  return {
    host,
    recognises: (row) =>
      (row.type === "session" && typeof row.id === "string") ||
      (row.type === "message" && isFields(row.message) && typeof row.message.role === "string"),
    parser: (path, known) => new PiParser(firstPlace(/[\\/]\.omp[\\/]/.test(path) ? "omp" : host, path, known)),
    folders: () => [home("sessions")],
  };
}

class PiParser implements TranscriptParser {
  private readonly calls = new Map<string, OpenCall>();

  constructor(private place: RowPlace) {}

  read(row: Fields): Draft[] {
    const message = asFields(row.message);
    this.place = { ...this.place, time: timeOf(row.timestamp) ?? timeOf(message.timestamp) ?? this.place.time };
    if (row.type === "session") {
      this.place.session = asText(row.id) || this.place.session;
      this.place.cwd = asText(row.cwd) || this.place.cwd;
    }
    if (row.type === "compaction") return [{ ...this.place, kind: "compact", text: asText(row.summary).trim() }];
    if (row.type !== "message") return [];
    switch (message.role) {
      case "user":
        return [...this.finish(), ...prompted(this.place, messageText(message.content), this.rowRef(row))];
      case "assistant":
        return this.assistant(message);
      case "toolResult":
        return this.result(message);
      case "bashExecution":
        return this.userShell(message, this.rowRef(row));
      default:
        return [];
    }
  }

  finish(): Draft[] {
    return abandon(this.calls);
  }

  /** A fork copies a row with its time. Its id will not do: it is short, and an upgrade from version 1 makes it up. */
  private rowRef(row: Fields): string {
    return digestOf(String(this.place.time), asText(asFields(row.message).command));
  }

  private assistant({ content, stopReason, errorMessage }: Fields): Draft[] {
    const { place } = this;
    const reply = said(place, "reply", messageText(content));
    // The calls of a message that was cut short are never run.
    if (stopReason === "aborted") return [...reply, ...said(place, "stop", INTERRUPTED)];
    if (stopReason === "error") return [...reply, ...said(place, "stop", asText(errorMessage) || "error")];
    for (const { type, id, name, arguments: input } of asList(content).map(asFields)) {
      if (type === "toolCall") hold(this.calls, asText(id), { place, tool: asText(name), input });
    }
    return reply;
  }

  private result({ toolCallId, content, isError }: Fields): Draft[] {
    const id = asText(toolCallId);
    const call = take(this.calls, id);
    return call ? [called(this.place, { ...call, output: content, failed: isError === true }, id)] : [];
  }

  /** With `!!` the user keeps a command from the model, and so from its memory. */
  private userShell({ command, output, exitCode, cancelled, excludeFromContext }: Fields, ref: string): Draft[] {
    if (excludeFromContext) return [];
    const raw = { tool: USER_SHELL, input: { command }, output: { output, exitCode }, failed: cancelled === true };
    return [called(this.place, raw, ref)];
  }
}
