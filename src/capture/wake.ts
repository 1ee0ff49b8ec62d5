import { cachePath, dataPath } from "../core/files.ts";
import { passRoute } from "../observe/model/providers/route.ts";

/** A drain serves every project, so it inherits only what it needs to find its data, a model login and a git remote. */
const INHERITED_VARIABLES =
  /^(HOME|USER|LOGNAME|PATH|TZ|LANG|TMPDIR|XDG_\w+|SSH_AUTH_SOCK|HF_ENDPOINT|(HTTPS?|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|CLAUDE_CONFIG_DIR|CODEX_HOME|USERPROFILE|(LOCAL)?APPDATA|SYSTEMROOT|PATHEXT|TEMP|TMP)$/i;

/** How to run this program again, built or from source. */
export function selfCommand(): string[] {
  // After an upgrade, Linux appends " (deleted)" to a running process's path. The new build is at the plain path.
  const program = process.execPath.endsWith(" (deleted)") ? process.execPath.slice(0, -10) : process.execPath;
  return Bun.isStandaloneExecutable ? [program] : [program, Bun.main];
}

/** Starts a drain that outlives this process. It inherits no stream, because the host would wait for that to close. */
export function wakeDrain(): void {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED_VARIABLES.test(name)));
  // The drain does not inherit these variables, so without this it would download a model that the user did not choose.
  const { MEM_EMBEDDING = "", MEM_EMBEDDING_FOLDER } = process.env;
  if (MEM_EMBEDDING_FOLDER || !/^(?:local)?$/i.test(MEM_EMBEDDING)) env.MEM_EMBEDDING = "none";
  Bun.spawn([...selfCommand(), "drain", "--background"], {
    cwd: dataPath(),
    env: { ...env, ...passRoute(), MEM_DATA_DIR: dataPath(), MEM_CACHE_DIR: cachePath() },
    stdio: ["ignore", "ignore", "ignore"],
    detached: true,
    windowsHide: true,
  }).unref();
}
