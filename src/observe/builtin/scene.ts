/** A turn's events, parsed once for every kind of fact. */
import { posix } from "node:path";
import type { Call, Event } from "../../core/event.ts";
import type { Role } from "../../core/facts.ts";
import type { Memory } from "../../core/memory.ts";
import { splitMessage } from "../../core/speakers.ts";
import { oneLine } from "../../core/text.ts";
import { hasFailed, hasPassed } from "./failure.ts";
import { type Block, readReply } from "./prose.ts";
import { readSteps, type Step } from "./steps.ts";

export type ToolEvent = Event & { call: Call };

export interface Run extends ToolEvent {
  /** Its place among the turn's events. */
  at: number;
  /** Their folders are relative to the project's root, unless they are outside it. */
  steps: Step[];
  failed: boolean;
  /** The steps that are known to have succeeded. */
  passed: Step[];
}

/** What one edit did to one file. Lines on both sides of its diff are only context, and are left out. */
export interface Change {
  id: number;
  at: number;
  file: string;
  removed: string[];
  added: string[];
}

export interface Scene {
  events: Event[];
  prompt?: Event;
  runs: Run[];
  changes: Change[];
  /** The agent ended the turn itself. It was not interrupted, and is not still at work. */
  finished: boolean;
  /** The reply that ended the turn, and the agent's own prose in it. */
  reply?: Event;
  closing: Block[];
}

/** What the observer may know of the time before a turn. */
export interface Past {
  /** The session's turn before this one. */
  previous: Scene;
  sessionId: number;
  branch: string | null;
  /** The newest built-in facts of a role that held when the turn began, newest first. */
  facts(role: Role): Memory[];
}

export function callsOf(events: Event[], action: Call["action"]): ToolEvent[] {
  return events.filter((event): event is ToolEvent => event.call?.action === action);
}

/** Admission makes the project's own paths relative. */
export const isOutside = (path: string): boolean => /^(?:[/~$-]|\w:|\.\.)/.test(path);

export const changedFiles = (changes: Change[]): string[] => [...new Set(changes.map(({ file }) => file))];

function readRun(event: ToolEvent, at: number, root: string | null): Run {
  const start = (event.call as Call & { folder?: string }).folder ?? "";
  const steps = readSteps(event.call.input).map((step) => {
    // A hook reports the folder that the shell was left in, which has the command's own `cd` in it.
    const entered = step.folder !== "" && `/${start}`.endsWith(`/${step.folder}`);
    const path =
      isOutside(step.folder) && !step.folder.startsWith("..")
        ? step.folder
        : posix.join(start, entered ? "" : step.folder);
    const inside = root && `${path}/`.startsWith(`${root}/`) ? path.slice(root.length + 1) : path;
    return { ...step, folder: inside.replace(/^\.$|\/$/, "").replace(/^\.$/, "") };
  });
  const failed = hasFailed(event, steps);
  return { ...event, at, steps, failed, passed: failed ? [] : steps.filter((step) => hasPassed(event, step)) };
}

export function readChanges({ id, call }: ToolEvent, at: number): Change[] {
  const sections = `\n${call.input}`.split("\n*** ").map((section) => section.split("\n"));
  return call.files.map((file) => {
    const lines = sections.filter(([header]) => header?.endsWith(file)).flat();
    const side = (mark: string): Set<string> =>
      new Set(lines.flatMap((line) => (line.startsWith(mark) && oneLine(line.slice(1))) || []));
    const [before, after] = [side("-"), side("+")];
    return { id, at, file, removed: [...before.difference(after)], added: [...after.difference(before)] };
  });
}

export function readScene(events: Event[], root: string | null): Scene {
  const runs: Run[] = [];
  const changes: Change[] = [];
  for (const [at, event] of events.entries()) {
    const { call } = event;
    if (call?.action === "run") runs.push(readRun({ ...event, call }, at, root));
    if (call?.action === "edit" && !call.failed)
      changes.push(...readChanges({ ...event, call }, at).filter(({ file }) => !isOutside(file)));
  }
  // A to-do list may be ticked after the last reply, and a call with no outcome may be reported late.
  const own = events.filter(({ agent, call }) => !agent && call?.action !== "plan" && call?.failed !== null);
  const last = own.findLast(({ kind }) => kind === "reply" || kind === "tool" || kind === "prompt");
  const stop = own.slice(last ? own.indexOf(last) : 0).find(({ kind }) => kind === "stop");
  const reply = last?.kind === "reply" && !stop?.text && (stop || !/[:：]\s*$/.test(last.text)) ? last : undefined;
  const prompt = own.find(({ kind }) => kind === "prompt");
  const fetched = events.filter(({ call }) => call?.action === "search" || call?.action === "other");
  return {
    events,
    // Release 0.1.0 stored prompts with all that came beside the typed words.
    prompt: prompt && { ...prompt, text: splitMessage(prompt.text).typed },
    runs,
    changes,
    finished: reply !== undefined || stop?.text === "",
    reply,
    closing: reply ? readReply(reply.text, fetched.map(({ text }) => text).join("\n")) : [],
  };
}
