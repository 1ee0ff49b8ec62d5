/** Runs the user's own agent client as a model, in an empty folder and marked so that our hooks ignore it. */
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import * as v from "valibot";
import { errorMessage } from "../../../core/errors.ts";
import { dataPath, readText } from "../../../core/files.ts";
import { parseObject } from "../../../core/lines.ts";
import type { Settings } from "../../../settings/all.ts";
import { findClient, type Observer } from "./observers.ts";
import { Failure } from "./provider.ts";

export const Tokens = v.fallback(v.number(), 0);

interface Launch {
  args: string[];
  env: NodeJS.ProcessEnv;
  /** Put into its working folder. Captured text goes by `stdin` instead. */
  files?: Record<string, string | Buffer>;
  stdin: string;
}

/** A key in the environment would win over the user's login and bill another account, or reach the wrong provider. */
const KEY_VARIABLE = /(?:API_KEY|AUTH_TOKEN)$(?<!OAUTH_TOKEN)/;
/** Each exits 0 when its client has a login, and asks no model. */
const LOGIN_STATUS = { claude: ["auth", "status"], codex: ["login", "status"] };
const LOGIN_STATUS_MS = 5000;

/** On Windows npm installs a `.cmd` file, which cannot be given a quote or a line break. So what it starts is run directly. */
function resolveShim(address: string): string[] {
  const shim = /\.(?:cmd|bat)$/i.test(address) ? readText(address) : undefined;
  const target = /"%~?dp0%?\\([^"]+)"\s+%\*/.exec(shim ?? "")?.[1];
  if (!target) return [address];
  const path = join(dirname(address), ...target.split("\\"));
  return /\.exe$/i.test(path) ? [path] : [Bun.which("node", { PATH: dirname(address) }) ?? "node", path];
}

/** The clients that are installed and logged in, Claude Code first. */
export function findLogins(settings: Settings): (keyof typeof LOGIN_STATUS)[] {
  return (["claude", "codex"] as const).filter((name) => {
    const { address, unusable } = findClient(settings, name);
    const command = [...resolveShim(address), ...LOGIN_STATUS[name]];
    return !unusable && Bun.spawnSync(command, { timeout: LOGIN_STATUS_MS }).success;
  });
}

/** The client's output as JSON lines, and the failure to report if they hold no result. */
export async function runClient({ address, settings }: Observer, launch: Launch): Promise<[unknown[], Failure]> {
  const cwd = dataPath("observer", crypto.randomUUID());
  const keyless = Object.entries(process.env).filter(([name]) => !KEY_VARIABLE.test(name));
  mkdirSync(cwd, { recursive: true, mode: 0o700 });
  try {
    for (const [name, text] of Object.entries(launch.files ?? {})) writeFileSync(join(cwd, name), text);
    const child = Bun.spawn([...resolveShim(address), ...launch.args], {
      cwd,
      env: { ...Object.fromEntries(keyless), ...launch.env, MEM_CHILD: "1" },
      stdin: Buffer.from(launch.stdin),
      stderr: "pipe",
      // A process group of its own, so that a hang ends the real client and not only the script that launched it.
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    const ended = Promise.all([new Response(child.stdout).text(), new Response(child.stderr).text(), child.exited]);
    const result = await Promise.race([ended, setTimeout(settings.llmTimeoutMs, undefined, { ref: false })]);
    if (!result) {
      process.kill(process.platform === "win32" ? child.pid : -child.pid, "SIGKILL");
      throw new Failure("hang", `timed out after ${settings.llmTimeoutMs} ms`);
    }
    const [stdout, stderr, code] = result;
    const said = stderr.trim().split("\n").slice(0, 3).join(" ") || "no result";
    return [stdout.split("\n").map(parseObject), new Failure("setup", `${address} exited with ${code}: ${said}`)];
  } catch (error) {
    throw error instanceof Failure ? error : new Failure("setup", `${address} does not start: ${errorMessage(error)}`);
  } finally {
    rmSync(cwd, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The last of a client's rows that has this shape. */
export function findRow<Row>(rows: unknown[], shape: v.GenericSchema<unknown, Row>): Row | undefined {
  return rows.map((row) => v.safeParse(shape, row)).findLast((result) => result.success)?.output;
}
