/** Which folder the host is working in. */
import { isAbsolute } from "node:path";
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { RootsListChangedNotificationSchema } from "@modelcontextprotocol/sdk/types.js";
import { homeDir } from "../core/paths.ts";
import { realPath, within } from "../core/place.ts";
import { log } from "../log/log.ts";

const VARIABLES = ["CLAUDE_PROJECT_DIR", "COPILOT_PROJECT_DIR", "DEVIN_PROJECT_DIR"];
const ROOTS_WAIT_MS = 2000;

async function listRoots(server: Server): Promise<string[]> {
  if (!server.getClientCapabilities()?.roots) return [];
  try {
    const { roots } = await server.listRoots(undefined, { timeout: ROOTS_WAIT_MS });
    return roots.map(({ uri }) => realPath(Bun.fileURLToPath(uri)));
  } catch (error) {
    log("warn", "mcp roots", error);
    return [];
  }
}

/** An app that starts its servers at launch does so in the home folder or above it, which says nothing of a project. */
function startFolder(): string | undefined {
  const named = VARIABLES.map((name) => process.env[name]).find((path) => path && isAbsolute(path));
  const folder = realPath(named ?? process.cwd());
  return named || within(folder, realPath(homeDir())) === undefined ? folder : undefined;
}

/** The folder that the server was started for, or the host's first root when its roots do not hold that folder. */
export function followFolder(server: Server): () => Promise<string | undefined> {
  const start = startFolder();
  let asked: Promise<string[]> | undefined;
  server.setNotificationHandler(RootsListChangedNotificationSchema, () => {
    asked = undefined;
  });
  return async () => {
    asked ??= listRoots(server);
    const roots = await asked;
    return start && roots.some((root) => within(root, start) !== undefined) ? start : (roots[0] ?? start);
  };
}
