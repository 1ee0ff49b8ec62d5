/** A turn's events, sorted by what they are and parsed once for every kind of observation. */

import type { Call, Event } from "../../core/event.ts";
import { hasFailed, isUnfinished } from "./failure.ts";
import { type Sentence, sentencesOf } from "./prose.ts";
import { type Step, stepsOf } from "./shell.ts";
import { type Speech, speechOf } from "./speech.ts";

export interface ToolEvent extends Event {
  call: Call;
}

export interface Run extends ToolEvent {
  steps: Step[];
  failed: boolean;
  /** It ended with no sign of failure. Neither holds for a command that was interrupted or sent to the background. */
  passed: boolean;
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

function runOf(event: ToolEvent): Run {
  const steps = stepsOf(event.call.input);
  const failed = hasFailed(event, steps);
  return { ...event, steps, failed, passed: !failed && !isUnfinished(event) };
}

/** Each part is parsed when first asked for, as little of the previous turn is ever needed. */
export class Scene {
  readonly prompt: Event | undefined;
  /** The edits that were applied. */
  readonly edits: ToolEvent[];
  readonly files: string[];
  #speech?: Speech;
  #closing?: Sentence[];
  #told?: Sentence[];
  #runs?: Run[];

  constructor(readonly events: Event[]) {
    this.prompt = events.find(({ kind, agent }) => kind === "prompt" && !agent);
    this.edits = callsOf(events, "edit").filter(({ call }) => !call.failed);
    this.files = filesOf(this.edits);
  }

  get speech(): Speech {
    this.#speech ??= this.prompt ? speechOf(this.prompt) : { own: [], pasted: [] };
    return this.#speech;
  }

  /** The reply with which the agent ended its work. Empty when the turn was cut short. */
  get closing(): Sentence[] {
    this.#closing ??= closingOf(this.events);
    return this.#closing;
  }

  /** What the agent and its subagents said, in order. */
  get told(): Sentence[] {
    this.#told ??= this.events.flatMap(({ kind, text, id }) => {
      if (id === this.closing[0]?.event) return this.closing;
      return kind === "reply" || kind === "report" ? sentencesOf(text, id) : [];
    });
    return this.#told;
  }

  get runs(): Run[] {
    this.#runs ??= callsOf(this.events, "run").map(runOf);
    return this.#runs;
  }
}

/** The last reply, unless work followed it or it only announces work. A call with no outcome may be reported late. */
function closingOf(events: Event[]): Sentence[] {
  const last = events.findLast(
    ({ kind, call, agent }) => !agent && (kind === "reply" || (call && call.action !== "plan" && call.failed !== null)),
  );
  return last?.kind === "reply" && !last.text.trimEnd().endsWith(":") ? sentencesOf(last.text, last.id) : [];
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
