/**
 * The command that reopens a session in its host, by each client's help or source. The session's id follows the last
 * word, or joins it after `=`. Gemini's help names only an index, but its source also takes the id.
 */
const RESUME: Record<string, string[]> = {
  "claude-code": ["claude", "--resume"],
  codex: ["codex", "resume"],
  gemini: ["gemini", "--resume"],
  qwen: ["qwen", "--resume"],
  kimi: ["kimi", "--session"],
  copilot: ["copilot", "--resume="],
  opencode: ["opencode", "--session"],
  pi: ["pi", "--session"],
  omp: ["omp", "--resume"],
  hermes: ["hermes", "--resume"],
};

/** An argument list to run in the session's folder. Undefined for a host without one, or an id that could be an option. */
export function resumeCommand(host: string, session: string): string[] | undefined {
  const words = Object.hasOwn(RESUME, host) && /^\w[\w.:-]*$/.test(session) ? RESUME[host] : undefined;
  return words?.at(-1)?.endsWith("=") ? words.with(-1, words.at(-1) + session) : words?.concat(session);
}
