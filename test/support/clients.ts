import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../build/compile.ts";

/** Where `.ci/clients` installs the real clients, each in a folder of its own. */
export const CLIENTS = join(ROOT, process.env.MEM_TEST_NEWEST ? ".cache/clients-newest" : ".cache/clients");

export const PLATFORM = `${process.platform}-${process.arch}`;

/** The file that a pattern names among a client's packages, or undefined when the client is not installed. */
export function clientFile(client, pattern) {
  const cwd = join(CLIENTS, client);
  if (!existsSync(join(cwd, ".installed"))) return undefined;
  return [...new Bun.Glob(pattern).scanSync({ cwd, absolute: true, dot: true, onlyFiles: false })][0];
}

/** A program that `.ci/tools` installs from conda-forge, or else one on PATH. */
export const findTool = (name) => Bun.which(name, { PATH: join(ROOT, ".cache/tools/bin") }) ?? Bun.which(name);

export const CLAUDE = clientFile("claude-code", `node_modules/@anthropic-ai/claude-code-${PLATFORM}/claude`);
export const CODEX = clientFile("codex", `node_modules/@openai/codex-${PLATFORM}/vendor/*/bin/codex`);
