/** A turn's events, parsed once for every kind of fact. */
import { posix } from "node:path";
import type { Call, Event } from "../../core/event.ts";
import type { Role } from "../../core/facts.ts";
import type { Memory, Observation } from "../../core/memory.ts";
import { splitMessage } from "../../core/speakers.ts";
import { oneLine } from "../../core/text.ts";
import { hasFailed, hasPassed } from "./failure.ts";
import { type Block, readReply } from "./prose.ts";
import { doesWork, isCheck, readSteps, type Step } from "./steps.ts";

export type ToolEvent = Event & { call: Call };

export interface Run extends ToolEvent {
  /** Its place among the turn's events. */
  at: number;
  /** Their folders are relative to the project's root, unless they are outside it. */
  steps: Step[];
  failed: boolean;
  /** The steps that are known to have succeeded. */
  passed: Step[];
  /** The step that failed, when only one can have or the output names it. */
  culprit?: Step;
}

/** What one edit did to one file. Lines on both sides of its diff are only context, and are left out. */
export interface Change {
  id: number;
  at: number;
  file: string;
  removed: string[];
  added: string[];
  /** It wrote the whole file, so that whatever is not among `added` is gone. */
  whole: boolean;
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

/** A new fact, or stored ones that no longer hold. */
export type Finding = Observation | { ended: Memory[]; reason: string };

/**
 * The steps of that name, such as `git push`, that ran in this project with no sign of failure.
 * Those before the step that failed count too.
 */
export function findSteps({ failed, steps, culprit }: Run, name: string): Step[] {
  const ran = failed ? steps.slice(0, culprit && isCheck(culprit) ? steps.indexOf(culprit) : 0) : steps;
  return ran.filter((step) => step.name === name && !step.conditional && !isOutside(step.folder));
}

export function listCalls(events: Event[], action: Call["action"]): ToolEvent[] {
  return events.filter((event): event is ToolEvent => event.call?.action === action);
}

/** Admission makes the project's own paths relative. */
export const isOutside = (path: string): boolean => /^(?:[/~$-]|\w:|\.\.)/.test(path);

export const PROSE_FILE = /\.(?:mdx?|rst|adoc)$|(?:^|\/)(?:LICEN[CS]E|README|notes\.txt)$/;

export const changedFiles = (changes: Change[]): string[] => [...new Set(changes.map(({ file }) => file))];

function findCulprit(steps: Step[], output: string): Step | undefined {
  const suspects = steps.filter(
    (step) => !step.conditional && (doesWork(step) || /^git (?:pu|commit)/.test(step.name)),
  );
  const named = suspects.length > 1 ? suspects.filter(({ name }) => output.includes(name)) : suspects;
  return named.length === 1 ? named[0] : undefined;
}

/** Where a `cd` to `folder` leads from `start`. A hook may report the folder that the shell was left in as the start. */
function resolveFolder(start: string, folder: string, root: string | null): string {
  const isEntered = `/${start}`.endsWith(`/${folder}`);
  const path = /^(?:[/~$-]|\w:)/.test(folder) ? folder : posix.join(start, isEntered ? "" : folder);
  const inside = root && `${path}/`.startsWith(`${root}/`) ? path.slice(root.length + 1) : path;
  // A worktree inside the checkout is another top of the same project.
  return inside.replace(/^(?:\.claude\/|\.)worktrees\/[^/]+\/?|^\.\/?$|\/$/g, "");
}

function readRun(event: ToolEvent, at: number, root: string | null): Run {
  const steps = readSteps(event.call.input);
  for (const step of steps) step.folder = resolveFolder(event.call.folder ?? "", step.folder, root);
  const failed = hasFailed(event, steps);
  const passed = failed ? [] : steps.filter((step) => step.kind !== "look" && hasPassed(event, step));
  return { ...event, at, steps, failed, passed, culprit: failed ? findCulprit(steps, event.text) : undefined };
}

export function readChanges({ id, call }: ToolEvent, at: number): Change[] {
  const sections = `\n${call.input}`.split("\n*** ").map((section) => section.split("\n"));
  return call.files.map((file) => {
    const lines = sections.filter(([header]) => header?.endsWith(file)).flat();
    const side = (mark: string): Set<string> =>
      new Set(lines.flatMap((line) => (line.startsWith(mark) && oneLine(line.slice(1))) || []));
    const [before, after] = [side("-"), side("+")];
    const whole = before.size === 0 && /write/i.test(call.tool) && !call.input.includes(" characters cut …]");
    return { id, at, file, whole, removed: [...before.difference(after)], added: [...after.difference(before)] };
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
  const fetched = [
    ...listCalls(events, "search"),
    ...listCalls(events, "other"),
    ...runs.filter(({ steps }) => steps.some(({ name }) => /^(?:curl|wget|gh (?:issue|api))$/.test(name))),
  ];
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
