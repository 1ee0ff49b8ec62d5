/** Runs git. Unless it is interactive, git cannot prompt, and a stalled transfer is killed. */
import { MemError } from "../core/errors.ts";
import { decode } from "../core/files.ts";
import { clip, oneLine } from "../core/text.ts";
import { scrub } from "../privacy/scrub/scrub.ts";

/** A transfer reports its progress every second, so this much silence is a stall. */
const STALL_TIMEOUT_MS = 30_000;
const KEPT_ERROR_CHARS = 4000;

/** Set by git for its hooks and aliases, where they would point our commands at the user's repository. */
const REPOSITORY_VARIABLES = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|PREFIX|\w*OBJECT_DIRECTOR\w+)$/;
const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
};
const OPTIONS = ["core.hooksPath=/dev/null", "core.fsmonitor=false", "core.looseCompression=6", "pack.compression=6"];
const UNREACHABLE =
  /could not resolve|failed to connect|couldn't connect|connection (refused|reset)|timed out|unreachable|no route to host|does not appear to be a git repo|returned error: 50[234]|gave no answer/i;

export class GitError extends MemError {
  /** The remote could not be reached, as opposed to refusing. */
  get offline(): boolean {
    return UNREACHABLE.test(this.message);
  }
}

export interface GitOptions {
  input?: Iterable<string>;
  /** Someone at a terminal can answer a prompt, and can give up waiting. */
  interactive?: boolean;
  /** A non-zero exit code that does not count as a failure. */
  allow?: number;
}

/** What git said was wrong, without its progress lines and its advice. */
function extractCause(stderr: string): string {
  const noise = /\d+%|objects: \d|^(hint:|Total|Delta|To |From |Please make sure|and the repository exists)/;
  const lines = stderr.split(/[\r\n]+/).filter((line) => !noise.test(line));
  return clip(oneLine(scrub(lines.join(" "))), 350);
}

/** For writing to or killing a git that may have exited already. Its own error message then explains why. */
const ignoreFailure = (work: () => unknown): Promise<unknown> => Promise.try(work).catch(() => {});

/** Runs git in a folder, and returns its output. Commands that use the network must have `--progress`. */
export async function git(folder: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  if (!Bun.which("git")) throw new MemError("git is not installed, or is not on PATH");
  const inherited = Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLES.test(name));
  const child = Bun.spawn(["git", ...OPTIONS.flatMap((option) => ["-c", option]), ...args], {
    cwd: folder,
    env: { ...Object.fromEntries(inherited), LC_ALL: "C", ...(!options.interactive && NO_PROMPTS) },
    stdio: ["pipe", "pipe", "pipe"],
    // Detached, ssh has no terminal to prompt on.
    detached: !options.interactive,
    windowsHide: true,
  });
  const stall = Promise.withResolvers<never>();
  const giveUp = (): void => {
    stall.reject(new GitError(`it gave no answer for ${STALL_TIMEOUT_MS / 1000} seconds`));
    // Kills the process group, which includes ssh or a credential helper.
    ignoreFailure(() => process.kill(process.platform === "win32" ? child.pid : -child.pid));
  };
  const timer = args.includes("--progress") && !options.interactive ? setTimeout(giveUp, STALL_TIMEOUT_MS) : undefined;
  const listen = async (): Promise<string> => {
    let said = "";
    for await (const chunk of child.stderr) {
      said = (said + decode(chunk)).slice(-KEPT_ERROR_CHARS);
      timer?.refresh();
    }
    return said;
  };
  const feed = async (): Promise<void> => {
    try {
      for (const text of options.input ?? []) await ignoreFailure(() => child.stdin.write(text));
    } finally {
      await ignoreFailure(() => child.stdin.end());
    }
  };
  const ended = Promise.all([new Response(child.stdout).arrayBuffer(), listen(), child.exited, feed()]);
  const [stdout, stderr, code] = await Promise.race([ended, stall.promise]).finally(() => clearTimeout(timer));
  if (code !== 0 && code !== options.allow) throw new GitError(extractCause(stderr) || `git ended with code ${code}`);
  return Buffer.from(stdout);
}
