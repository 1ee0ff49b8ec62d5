/** A turn's events, sorted by what they are and parsed once for every kind of observation. */

import type { Call, Event } from "../../core/event.ts";
import { hasFailed } from "./failure.ts";
import { type Sentence, sentencesOf } from "./prose.ts";
import { type Step, stepsOf } from "./shell.ts";
import { type Speech, speechOf } from "./speech.ts";

export interface ToolEvent extends Event {
  call: Call;
}

export interface Run extends ToolEvent {
  steps: Step[];
  failed: boolean;
}

export interface Scene {
  events: Event[];
  prompt: Event | undefined;
  speech: Speech;
  /** What the agent and its subagents said, in order. */
  told: Sentence[];
  /** The reply with which the agent ended its work. Empty when the turn was cut short. */
  closing: Sentence[];
  runs: Run[];
  /** The edits that were applied. */
  edits: ToolEvent[];
  files: string[];
}

export function callsOf(events: Event[], action: Call["action"]): ToolEvent[] {
  return events.filter((event): event is ToolEvent => event.call?.action === action);
}

/** The files that edits changed, without scratch files. */
export function filesOf(edits: ToolEvent[]): string[] {
  const files = new Set(edits.flatMap(({ call }) => call.files));
  return [...files].filter((file) => !isScratch(file));
}

/** Whether a text names a temporary folder or an agent's own notes. */
export function isScratch(text: string): boolean {
  return /(?<![\w.])\/(?:private\/)?(?:tmp|var\/folders)\/|\/\.claude\/(?:plans|projects)\//.test(text);
}

export function sceneOf(events: Event[]): Scene {
  const prompts = events.filter(({ kind, agent }) => kind === "prompt" && !agent);
  const speeches = prompts.map(speechOf);
  const told = events.flatMap(({ kind, text, id }) =>
    kind === "reply" || kind === "report" ? sentencesOf(text, id) : [],
  );
  const last = events.findLast(
    ({ kind, call, agent }) => !agent && (kind === "reply" || (call && call.action !== "plan")),
  );
  const edits = callsOf(events, "edit").filter(({ call }) => !call.failed);
  const runs = callsOf(events, "run").map((event) => {
    const steps = stepsOf(event.call.input);
    return { ...event, steps, failed: hasFailed(event, steps) };
  });
  return {
    events,
    prompt: prompts[0],
    speech: { own: speeches.flatMap(({ own }) => own), pasted: speeches.flatMap(({ pasted }) => pasted) },
    told,
    closing: told.filter(({ event }) => event === last?.id),
    runs,
    edits,
    files: filesOf(edits),
  };
}

/** The questions that the agent asked through a tool, with the user's answers. */
export function answersOf({ events }: Scene): { question: string; answer: string; event: number }[] {
  return callsOf(events, "ask")
    .filter(({ call }) => !call.failed)
    .flatMap(({ text, id }) =>
      text.split("\n").flatMap((line) => {
        const [question, answer] = line.split(" => ");
        return question && answer ? [{ question, answer, event: id }] : [];
      }),
    );
}
