/** A turn's events, parsed once for every kind of fact, and the ledger in which those facts are collected. */
import { posix } from "node:path";
import type { Call, Event } from "../../core/event.ts";
import type { Fields, Memory, Observation, Role } from "../../core/memory.ts";
import { splitMessage } from "../../core/speakers.ts";
import { oneLine } from "../../core/text.ts";
import { hasFailed, hasPassed } from "./failure.ts";
import { type Block, readReply } from "./prose.ts";
import { doesWork, isCheck, readSteps, type Step } from "./steps.ts";

/** `at` is its index among the turn's events. */
export type ToolEvent = Event & { call: Call; at: number };

/** A command line that the agent ran. */
export interface Run extends ToolEvent {
  /** Each step's folder is relative to the project's root, unless it is outside the project. */
  steps: Step[];
  failed: boolean;
  /** The steps that are known to have succeeded. */
  passed: Step[];
  /** Set when only one step can have failed, or the output names it. */
  failedStep?: Step;
}

/** What one edit did to one file. Lines on both sides of its diff are only context, and are left out. */
export interface Change extends Pick<ToolEvent, "id" | "at"> {
  file: string;
  removed: string[];
  added: string[];
  /** It wrote the whole file, so any line that is not among `added` is gone. */
  whole: boolean;
}

export interface Scene {
  events: Event[];
  prompt?: Event;
  runs: Run[];
  changes: Change[];
  /** The agent ended the turn itself. It was not interrupted, and is not still at work. */
  finished: boolean;
  /** The reply that ended the turn. */
  reply?: Event;
  /** The agent's own words in that reply, without quotations and code. */
  closing: Block[];
}

/** What the observer may know of the time before a turn. */
export interface Past {
  /** The session's turn before this one. Loaded on first use, as few turns need it. */
  previous(): Scene;
  sessionId: number;
  branch: string | null;
  /** A role's latest built-in facts that were current when the turn began, newest first. Loaded on first use. */
  facts(role: Role): Memory[];
}

export type BuiltinRole = Exclude<Role, "rule" | "finding">;
export type Fact<Name extends Role> = Omit<Memory, "fields"> & { fields: Partial<Fields[Name]> };
type Details = Pick<Observation, "weight"> & Partial<Observation>;

/** The facts from before a turn, with methods to add new facts and retire old ones. */
export interface Ledger extends Past {
  facts<Name extends Role>(role: Name): Fact<Name>[];
  factsOnBranch<Name extends Role>(role: Name): Fact<Name>[];
  /** @example ledger.add("commit", { hash, message }, [run], { weight: 0.25 }) */
  add<Name extends BuiltinRole>(role: Name, fields: Fields[Name], evidence: { id: number }[], details: Details): void;
  end(facts: Memory[], reason: string): void;
}

export const PROSE_FILE = /\.(?:mdx?|rst|adoc)$|(?:^|\/)(?:LICEN[CS]E|README|notes\.txt)$/;

/** Whether a path is outside the project. Those inside it are stored as relative paths. */
export const isOutside = (path: string): boolean => /^(?:[/~$-]|\w:|\.\.)/.test(path);

export const listChangedFiles = (changes: Change[]): string[] => [...new Set(changes.map(({ file }) => file))];

export function listCalls(events: Event[], action: Call["action"]): ToolEvent[] {
  return events.flatMap((event, at) => (event.call?.action === action ? { ...event, call: event.call, at } : []));
}

/** The steps with one of these names that surely ran in this project. Of a failed run, those before a failed check. */
export function findSteps({ failed, steps, failedStep }: Run, ...names: string[]): Step[] {
  const ran = failed ? steps.slice(0, failedStep && isCheck(failedStep) ? steps.indexOf(failedStep) : 0) : steps;
  return ran.filter((step) => names.includes(step.name) && !step.conditional && !isOutside(step.folder));
}

export const hasCommitted = (run: Run): boolean => findSteps(run, "git commit").length > 0;

function findFailedStep(steps: Step[], output: string): Step | undefined {
  const canFail = (step: Step): boolean => doesWork(step) || /^git (?:pu|commit)/.test(step.name);
  const suspects = steps.filter((step) => !step.conditional && canFail(step));
  const named = suspects.length > 1 ? suspects.filter(({ name }) => output.includes(name)) : suspects;
  return named.length === 1 ? named[0] : undefined;
}

/** Where `cd folder` leads from `start`. Some hooks report as `start` the folder that the `cd` already led to. */
function resolveFolder(start: string, folder: string, root: string | null): string {
  const isEntered = `/${start}`.endsWith(`/${folder}`);
  const path = /^(?:[/~$-]|\w:)/.test(folder) ? folder : posix.join(start, isEntered ? "" : folder);
  const inside = root && `${path}/`.startsWith(`${root}/`) ? path.slice(root.length + 1) : path;
  // A worktree inside the checkout is another root of the same project.
  return inside.replace(/^(?:\.claude\/|\.)worktrees\/[^/]+\/?|^\.\/?$|\/$/g, "");
}

function readRun(event: ToolEvent, root: string | null): Run {
  const steps = readSteps(event.call.input);
  for (const step of steps) step.folder = resolveFolder(event.call.folder ?? "", step.folder, root);
  const failed = hasFailed(event, steps);
  const passed = failed ? [] : steps.filter((step) => step.kind !== "look" && hasPassed(event, step));
  return { ...event, steps, failed, passed, failedStep: failed ? findFailedStep(steps, event.text) : undefined };
}

export function readChanges({ id, at, call }: ToolEvent): Change[] {
  const sections = `\n${call.input}`.split("\n*** ").map((section) => section.split("\n"));
  return (call.failed ? [] : call.files).map((file) => {
    const lines = sections.filter(([header]) => header?.endsWith(file)).flat();
    const readSide = (mark: string): Set<string> =>
      new Set(lines.flatMap((line) => (line.startsWith(mark) && oneLine(line.slice(1))) || []));
    const [before, after] = [readSide("-"), readSide("+")];
    const whole = before.size === 0 && /write/i.test(call.tool) && !call.input.includes(" characters cut …]");
    return { id, at, file, whole, removed: [...before.difference(after)], added: [...after.difference(before)] };
  });
}

export function readScene(events: Event[], root: string | null): Scene {
  const runs = listCalls(events, "run").map((event) => readRun(event, root));
  const edits = listCalls(events, "edit").flatMap(readChanges);
  // A to-do list may be ticked after the last reply, and a call with no outcome may be reported late.
  const own = events.filter(({ agent, call }) => !agent && call?.action !== "plan" && call?.failed !== null);
  const last = own.findLast(({ kind }) => kind === "reply" || kind === "tool" || kind === "prompt");
  const stop = own.slice(last ? own.indexOf(last) : 0).find(({ kind }) => kind === "stop");
  // A stop with text reports an error, and a reply that ends in a colon was cut off, so neither is a final reply.
  const reply = last?.kind === "reply" && !stop?.text && (stop || !/[:：]\s*$/.test(last.text)) ? last : undefined;
  const prompt = own.find(({ kind }) => kind === "prompt");
  const downloads = runs.filter(({ steps }) => steps.some(({ name }) => /^(?:curl|wget|gh (?:issue|api))$/.test(name)));
  const fetched = [...listCalls(events, "search"), ...listCalls(events, "other"), ...downloads];
  return {
    events,
    // Release 0.1.0 stored the host's additions to a prompt together with the typed words.
    prompt: prompt && { ...prompt, text: splitMessage(prompt.text).typed },
    runs,
    changes: edits.filter(({ file }) => !isOutside(file)),
    finished: reply !== undefined || stop?.text === "",
    reply,
    closing: reply ? readReply(reply.text, fetched.map(({ text }) => text).join("\n")) : [],
  };
}
