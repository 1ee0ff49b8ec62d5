import { spawn } from "node:child_process";

// `mem install` fills these in, and puts this file in place of each bridge's import of it.
const EXECUTABLE = "mem";
const HOST = "generic";

const TIMEOUT_MS = 10_000;
const MAX_SESSIONS = 1000;

let queue = Promise.resolve();

function run(event, payload) {
  return new Promise((resolve) => {
    const input = JSON.stringify(payload);
    const options = { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS, windowsHide: true };
    const child = spawn(EXECUTABLE, ["hook", HOST, event], options);
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (chunk) => {
      output += chunk;
    });
    child.on("error", () => resolve("")).on("close", () => resolve(output));
    child.stdin.on("error", () => {}).end(input);
  });
}

/** Runs `mem hook` with an event in the neutral format, after the events before it. It never fails the host. */
export function send(event, payload) {
  queue = queue.then(async () => JSON.parse((await run(event, payload)) || "{}")).catch(() => ({}));
  return queue;
}

/** The state of each session that the host has open. The least recently used is forgotten first. */
const sessions = new Map();

export function stateOf(session) {
  const state = sessions.get(session) ?? {};
  sessions.delete(session);
  sessions.set(session, state);
  if (sessions.size > MAX_SESSIONS) sessions.delete(sessions.keys().next().value);
  return state;
}

/** The briefing goes into every request's system prompt, so it is fetched once and stays the same for the cache. */
export function briefing(origin) {
  const state = stateOf(origin.agent ?? origin.session);
  state.briefing ??= send("SessionStart", { ...origin, source: state.source });
  return state.briefing;
}

/** After a compaction, the next briefing restores the session's own work. */
export function compacted(origin, text) {
  Object.assign(stateOf(origin.agent ?? origin.session), { briefing: undefined, source: "compact" });
  return send("Compact", { ...origin, text });
}
