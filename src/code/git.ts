/** Runs git on a checkout. Callers use only commands and flags that run no program configured by the repository. */
import { join } from "node:path";

const GIT_LIMIT_MS = 10_000;
const OUTPUT_BYTES = 32 << 20;

/** Git's output. Undefined when git is missing, fails or takes too long. */
export function readGit(root: string, args: string[], stdin = ""): string | undefined {
  if (!Bun.which("git")) return undefined;
  const { success, stdout } = Bun.spawnSync(
    ["git", `--git-dir=${join(root, ".git")}`, "--literal-pathspecs", "-c", "core.fsmonitor=false", ...args],
    {
      cwd: root,
      // A partial clone would otherwise fetch what it lacks.
      env: { PATH: process.env.PATH, GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "none" },
      stdin: Buffer.from(stdin),
      stderr: "ignore",
      timeout: GIT_LIMIT_MS,
      maxBuffer: OUTPUT_BYTES,
    },
  );
  return success ? stdout.toString() : undefined;
}
