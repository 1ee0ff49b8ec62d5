import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../build/compile.ts";

/** Where `.ci/run` installs the real clients. */
export const CLIENTS = join(ROOT, ".cache/clients");

const platform = `${process.platform}-${process.arch}`;

function find(pattern) {
  if (!existsSync(CLIENTS)) return undefined;
  return [...new Bun.Glob(pattern).scanSync({ cwd: join(CLIENTS, "node_modules"), absolute: true })][0];
}

export const CLAUDE = find(`@anthropic-ai/claude-code-${platform}/claude`);
export const CODEX = find(`@openai/codex-${platform}/vendor/*/bin/codex`);
