/** The built-in observer: a pure function from a turn to what is worth remembering of it. It uses no model. */

import type { Turn } from "../../core/event.ts";
import type { Notes, Observation } from "../../core/memory.ts";
import { commands } from "./commands.ts";
import { amended, commits } from "./commits.ts";
import { decisions } from "./decisions.ts";
import { findings } from "./findings.ts";
import { fixes, stillFailing } from "./fixes.ts";
import { instructions } from "./instructions.ts";
import { fileList } from "./observation.ts";
import type { OpenOf } from "./open.ts";
import { endingOf } from "./outcome.ts";
import { isHousekeeping, offerIn, PART_CHARS, requestOf } from "./request.ts";
import { rejectsReply, retired, retractsReply } from "./retired.ts";
import { callsOf, filesOf, Scene } from "./scene.ts";
import { joinWithin } from "./sentence.ts";
import { todo, todosOf } from "./todos.ts";
import { undone } from "./undoing.ts";
import { values } from "./values.ts";
import { covers } from "./words.ts";

const PROSE_ROLES = new Set(["rule", "decision", "finding"]);

/** Turns come in order, so the one before this has most often just been parsed. */
let latest = new Scene([]);

/**
 * The last observation of each subject, or the rule among them, without prose that repeats an earlier one, as a reply
 * repeats its prompt.
 */
function distinct(observations: Observation[]): Observation[] {
  const current = new Map<string, Observation>();
  for (const each of observations) {
    const key = each.subject ?? each.title;
    if (each.role === "rule" || current.get(key)?.role !== "rule") current.set(key, each);
  }
  const kept: Observation[] = [];
  for (const each of current.values()) {
    const gist = each.role === "outcome" ? (each.facts[0] ?? "") : each.title;
    const mayRepeat = each.role === "decision" || each.role === "finding" || each.role === "outcome";
    if (!mayRepeat || !kept.some(({ role, title }) => PROSE_ROLES.has(role) && covers(title, gist))) kept.push(each);
    // It stays as the record of the files that were changed.
    else if (each.files.length > 0) kept.push({ ...each, weight: Math.min(each.weight, 0.24) });
  }
  return kept;
}

/** The subjects of what the agent claimed in the turn before, when either now says that it was wrong. */
function refuted(scene: Scene, previous: Scene): string[] {
  if (!rejectsReply(scene) && !retractsReply(scene)) return [];
  const claims = [...findings(previous), ...endingOf(previous, requestOf(previous, new Scene([]))).observations];
  return claims.flatMap(({ subject, provenance }) => (provenance === "agent" && subject) || []);
}

/**
 * What is worth remembering of one turn. `openOf` gives the earlier memories that it may settle.
 * @example observe({ events, previous: [] }).observations.map(({ title }) => title) // ["Always use pnpm, never npm."]
 */
export function observe(turn: Turn, openOf: OpenOf = () => []): Notes {
  const previous = Bun.deepEquals(latest.events, turn.previous) ? latest : new Scene(turn.previous);
  const scene = new Scene(turn.events);
  latest = scene;
  const request = requestOf(scene, previous);
  const ending = endingOf(scene, request);
  const { open, carried, finished, ticked } = todosOf(scene, previous, ending.work, openOf);
  const { rules, constraints } = instructions(scene, previous);
  const choices = decisions(scene, previous);
  const observations = distinct([
    ...rules,
    ...choices,
    ...constraints,
    ...findings(scene),
    ...fixes(scene, previous),
    ...values(scene),
    ...commands(scene),
    ...commits(scene),
    ...open.map(todo),
    ...ending.observations,
  ]);
  const learned = observations
    .filter(({ role }) => role === "finding" || role === "decision")
    .sort((a, b) => b.weight - a.weight);
  const steps = [...stillFailing(scene), ...[...open, ...carried].map(({ text }) => text)];
  const undo = undone(scene, previous);
  const told = undo?.text ?? (request || observations.length > 0 ? ending.text : "");
  const offer = offerIn(scene.closing);
  const settled = new Set([
    ...finished,
    ...retired(scene, [...rules, ...choices], openOf),
    ...refuted(scene, previous),
    ...amended(scene, previous),
    ...(undo?.subjects ?? []),
  ]);
  for (const { subject = "" } of observations) settled.delete(subject);
  return {
    observations,
    summary: {
      // "Commit it" does not say what the session was about.
      request: isHousekeeping(request) ? "" : request,
      investigated: fileList(filesOf(callsOf(scene.events, "read")), 200),
      learned: joinWithin(
        learned.map(({ title }) => title),
        " ",
        PART_CHARS,
      ),
      completed: told || (ticked.length > 0 ? `Finished: ${joinWithin(ticked, "; ", PART_CHARS - 10)}` : ""),
      nextSteps: joinWithin(
        steps.length > 0 || !offer ? steps : [`Offered, not yet agreed: ${offer}`],
        "; ",
        PART_CHARS,
      ),
    },
    resolved: [...settled],
  };
}
