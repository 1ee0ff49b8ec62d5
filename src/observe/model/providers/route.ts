/**
 * A route is the variables that say where Claude Code sends its requests, or how git reaches a remote. A hook cannot
 * tell whether the user or a repository's settings set them. So a drain that a hook starts gets a route only if the user
 * had the same one when they ran `mem` themselves. If it does not get it, it sends nothing to Claude.
 */
import { appendFileSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { dataPath, makePrivateDir, PRIVATE_FILE, readText } from "../../../core/files.ts";
import { parseObject } from "../../../core/lines.ts";
import { hashParts } from "../../../core/text.ts";
import { claudeHome } from "../../../hosts/places.ts";

const GIT = /^GIT_SSH(?:_COMMAND|_VARIANT)?$/;
const CLAUDE =
  /^(?:ANTHROPIC_(?:BASE_URL|AUTH_TOKEN)|CLAUDE_CODE_(?:OAUTH_TOKEN|USE_(?:BEDROCK|VERTEX|FOUNDRY|MANTLE)))$/;
/** What goes with a route: keys, regions, profiles and model names. */
const DETAILS = /^(?:ANTHROPIC_|CLAUDE_CODE_(?:SKIP_\w+_AUTH|CLIENT_)|AWS_|GOOGLE_|GCLOUD_|CLOUD_ML_|VERTEX_)/;
/** File names: the hashes of the user's own routes, and a marker that some session had a route. Neither holds a secret. */
const [TRUSTED, SEEN] = ["route-trusted", "route-seen"];

type Variables = [name: string, value: string | undefined][];

const findVariables = (...patterns: RegExp[]): Variables =>
  Object.entries(process.env).filter(([name, value]) => value && patterns.some((pattern) => pattern.test(name)));

const hashRoute = (variables: Variables): string => hashParts(...variables.map((pair) => pair.join("=")).sort());

/** Empty when the route is in the user's own Claude Code settings, which the client reads by itself. */
function findClaudeRoute(): Variables {
  const route = findVariables(CLAUDE);
  if (route.length === 0) return [];
  const own = (parseObject(readText(claudeHome("settings.json")) ?? "")?.env ?? {}) as Record<string, unknown>;
  const isNew = ([name, value]: Variables[number]): boolean => String(own[name]) !== value;
  return route.some(isNew) ? findVariables(CLAUDE, DETAILS).filter(isNew) : [];
}

const isTrusted = (variables: Variables): boolean => !!readText(dataPath(TRUSTED))?.includes(hashRoute(variables));

/** Call it only from a command that the user typed. */
export function trustRoute(): void {
  const added = [findClaudeRoute(), findVariables(GIT)].filter((route) => route.length > 0 && !isTrusted(route));
  if (added.length === 0) return;
  makePrivateDir(dataPath());
  appendFileSync(dataPath(TRUSTED), `${added.map(hashRoute).join("\n")}\n`, { mode: PRIVATE_FILE });
}

/** For `--confirm-key`: trusts only the route that this process has, even if it has none. */
export function confirmRoute(): void {
  for (const name of [TRUSTED, SEEN]) rmSync(dataPath(name), { force: true });
  trustRoute();
}

/** The variables to give a drain. It also notes that there was a route, for the drains that will not have it. */
export function passRoute(): Record<string, string | undefined> {
  const [claude, git] = [findClaudeRoute(), findVariables(GIT)];
  if (claude.length + git.length === 0) return {};
  if (claude.length > 0) writeFileSync(dataPath(SEEN), "", { mode: PRIVATE_FILE });
  return Object.fromEntries([claude, git].filter(isTrusted).flat());
}

/** An agent's shell has its session's variables too, so a route is checked wherever it is about to be used. */
export function explainMissingRoute(): string | undefined {
  const route = findClaudeRoute();
  if (route.length > 0 ? isTrusted(route) : !existsSync(dataPath(SEEN))) return undefined;
  return "A session reached Claude through variables (a gateway, Bedrock, Vertex or a token) that this process lacks or cannot trust, so nothing is sent. Run `mem refine --confirm-key` in your own terminal: its variables, or their absence, are then used";
}
