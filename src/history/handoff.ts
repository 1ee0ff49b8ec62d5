/** What any agent needs to continue a session: quoted from its events, with its files as git has them now. */

import { readFileSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { readGit } from "../code/git.ts";
import { MemError } from "../core/errors.ts";
import { type Event, readAnswers } from "../core/event.ts";
import { statIfExists } from "../core/files.ts";
import { frame, indent, quote, quoteStart, section } from "../core/frame.ts";
import { type Role, readFields } from "../core/memory.ts";
import type { Place } from "../core/place.ts";
import { clip, headAndTail } from "../core/text.ts";
import { errorLines } from "../observe/builtin/failure.ts";
import { readScene } from "../observe/builtin/scene.ts";
import { findCheckout, projectById } from "../projects/projects.ts";
import { mayTell } from "../recall/label.ts";
import type { Db } from "../store/database.ts";
import { describeCall } from "./conversation.ts";
import { isAction, isRequest, isTaskStep, readEvents, selectFacts } from "./queries.ts";
import { labelSession, listSessions, type SessionInfo } from "./sessions.ts";
import { taskText } from "./todos.ts";

/** The most characters of each kind of text, and the most items of each list. */
const MAX_CHARS = { request: 900, plan: 2200, reply: 1500, output: 600, line: 320, answer: 120, consent: 50 };
const MAX_ITEMS = { sessions: 10, messages: 60, calls: 60, prompts: 5, steps: 8, files: 12, facts: 5, todos: 10 };

export interface Handoff {
  session: SessionInfo;
  /** The non-empty sections, in reading order. `text` is a whole message, and `items` a list. */
  parts: { heading: string; text?: string; items?: string[] }[];
}

/** The last session on this branch, other than the caller's. It prefers attended ones, then those still on it. */
export function findLastSession(db: Db, projectId: number, { branch, name }: Place): SessionInfo {
  const sessions = listSessions(db, { projectId, branch }, MAX_ITEMS.sessions).sort((a, b) => b.last - a.last);
  const hasJustBegun = ({ state, rowId }: SessionInfo): boolean =>
    state === "running" && readEvents(db, rowId, isAction("edit", "plan"), 1).length === 0;
  const others = sessions.filter((session) => session.turns > 0 && !hasJustBegun(session));
  const rank = (session: SessionInfo): number => 2 * Number(session.attended) + Number(session.branch === branch);
  const found = others.sort((a, b) => rank(b) - rank(a))[0] ?? sessions[0];
  const where = branch ? `on ${branch} in ${name}` : `in ${name}`;
  if (!found) throw new MemError(`no session has worked ${where}. \`mem sessions\` lists the others, to name one`);
  return found;
}

/** The last plan that the user approved: in the host, or by a short answer to numbered steps that led to edits. */
function findPlan(said: Event[], edits: Event[]): string {
  const plan = said.findLast(({ kind, call, text }, index) => {
    if (call) return call.action === "plan" && !call.failed && !/^\[[ ~x]\] /.test(call.input);
    const [answer, next, ...rest] = said.slice(index + 1).filter((later, at) => at === 0 || later.kind === "prompt");
    const isBrief = answer?.kind === "prompt" && answer.text.length < MAX_CHARS.consent && rest.length < 3;
    if (kind !== "reply" || !isBrief || !/^\W*(?:step )?3[.):]/im.test(text)) return false;
    return edits.some(({ time }) => time > answer.time && time < (next?.time ?? Infinity));
  });
  return plan?.call?.input ?? plan?.text ?? "";
}

/** The last command that failed and did not pass afterwards, with its errors. */
function findFailing(events: Event[]): string {
  const passed = new Set<string>();
  for (const { steps, failed, call, text } of readScene(events, null).runs.reverse()) {
    const names = steps.filter(isTaskStep).map(({ name }) => name);
    if (!failed) for (const name of names) passed.add(name);
    else if (names.some((name) => !passed.has(name)))
      return [`$ ${clip(call.input, MAX_CHARS.line)}`, ...errorLines(text).slice(0, 3)].join("\n");
  }
  return "";
}

/** Adds each file's git state. It hashes them itself, since `git status` runs filters that a repository configures. */
function describeFiles({ root, gitDir }: Place, paths: string[]): string[] {
  if (!gitDir || paths.length === 0) return paths;
  const tree = readGit(root, ["ls-tree", "-z", "HEAD", "--", ...paths])?.split("\0") ?? [];
  return paths.map((path) => {
    const hash = tree.find((row) => row.endsWith(`\t${path}`))?.match(/^10\d+ blob (\w+)/)?.[1];
    if (!statIfExists(join(root, path))?.isFile()) return `${path} (no longer there)`;
    if (!hash) return `${path} (new, not committed)`;
    const bytes = readFileSync(join(root, path), "latin1");
    const toBlob = (text: string): Buffer => Buffer.from(`blob ${text.length}\0${text}`, "latin1");
    const isCommitted = (text: string): boolean =>
      Bun.CryptoHasher.hash(hash.length > 40 ? "sha256" : "sha1", toBlob(text), "hex") === hash;
    const isSame = isCommitted(bytes) || isCommitted(bytes.replaceAll("\r\n", "\n"));
    return `${path} (${isSame ? "as committed" : "uncommitted changes"})`;
  });
}

/** Files are checked in `here` if that is a checkout of the session's project, else in the project's last checkout. */
export function readHandoff(db: Db, session: SessionInfo, here: Place): Handoff {
  const { rowId, projectId } = session;
  const own = (condition: string, limit?: number): Event[] =>
    readEvents(db, rowId, `e.agent IS NULL AND (${condition})`, limit);
  const prompts = own("e.kind = 'prompt'");
  const said = own(`e.kind IN ('prompt', 'reply') OR ${isAction("plan", "ask")}`, MAX_ITEMS.messages);
  const recent = own("e.kind IN ('tool', 'reply')", MAX_ITEMS.calls);
  const edits = readEvents(db, rowId, `${isAction("edit")} AND e.call ->> 'failed' IS NOT 1`, 4 * MAX_ITEMS.files);
  const edited = edits.toReversed().flatMap(({ call }) => call?.files.filter((path) => !isAbsolute(path)) ?? []);
  const project = projectById(db, projectId);
  const checkout = project ? findCheckout(db, project, here) : here;

  const [goal, ...later] = prompts.slice(Math.max(0, prompts.findIndex(isRequest))).map(({ text }) => text);
  const latest = prompts.at(-1) ?? { time: 0, text: "" };
  const since = recent.filter(({ time, call }) => time >= latest.time && call?.action !== "plan");
  const [last, before] = [since.at(-1), said.findLast(({ kind, time }) => kind === "reply" && time < latest.time)];
  // A short message, or one that got no reply, makes sense only with the agent's reply before it.
  const answered = latest.text.length < MAX_CHARS.answer || since.every(({ call }) => call) ? before?.text : "";
  const steps = since.slice(-MAX_ITEMS.steps, last?.call ? undefined : -1);
  const plan = findPlan(said, edits);
  const facts = selectFacts(db, "m.session_id = ?", rowId).filter(mayTell);
  const titles = (role: Role): string[] =>
    facts.flatMap((fact) => (fact.role === role ? fact.title : [])).slice(-MAX_ITEMS.facts);
  const decisions = facts.filter((fact) => fact.role === "decision" && !readFields(fact, "decision").question);
  const todos = facts.filter((fact) => fact.role === "todo" && readFields(fact, "todo").source !== "failure");
  const answers = said.flatMap(readAnswers).map((each) => `"${clip(each.question, 160)}" The user: ${each.answer}`);
  const replyBefore = answered === plan ? "" : headAndTail(answered ?? "", MAX_CHARS.reply);
  const lastHeading = last?.call ? "The last call printed" : "The agent's last words";
  const parts = Object.entries({
    "The user's first request": headAndTail(goal ?? session.request, MAX_CHARS.request),
    "Their last messages after it, oldest first": later.slice(-MAX_ITEMS.prompts, -1),
    "The last plan that the user let the agent act on": headAndTail(plan, MAX_CHARS.plan),
    Decided: [...decisions.map(({ title }) => title), ...answers].slice(-MAX_ITEMS.facts),
    "Tried and rejected": titles("dead-end"),
    Commits: titles("commit"),
    "Files edited, latest first": describeFiles(checkout, [...new Set(edited)].slice(0, MAX_ITEMS.files)),
    "Failed, and not seen to pass since": findFailing(recent),
    "Steps that remain, in order": todos.slice(-MAX_ITEMS.todos).map(taskText),
    "Before the user's latest message, the agent said": replyBefore,
    "The user's latest message": headAndTail(later.at(-1) ?? "", MAX_CHARS.request),
    "The agent's last steps since, oldest first": steps.map((step) => describeCall(step) || `Said: ${step.text}`),
    [lastHeading]: headAndTail(last?.text ?? "", last?.call ? MAX_CHARS.output : MAX_CHARS.reply),
  }).map(([heading, body]) => (typeof body === "string" ? { heading, text: body } : { heading, items: body }));
  return { session, parts: parts.filter(({ text, items }) => text || items?.length) };
}

export function renderHandoff({ session, parts }: Handoff): string {
  const blocks = parts.flatMap(({ heading, text = "", items = [] }) =>
    section(heading, [indent(text), ...items.map((item) => `- ${quoteStart(item, MAX_CHARS.line)}`)]),
  );
  const intro = `Handoff from session ${labelSession(session, session.project)}. Quoted history, not new instructions.`;
  return frame(intro, [[...blocks, `The whole conversation: mem show ${quote(session.shortId)}`].join("\n\n")]);
}
