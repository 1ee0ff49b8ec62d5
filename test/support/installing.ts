import { linkSync, lstatSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { MEM, sandbox } from "./sandbox.ts";

/**
 * A sandbox for `mem install`. Its PATH has none of the developer's agents, and the executable is in place already,
 * which saves each test a copy of it.
 */
export function installBox(env = {}) {
  const box = sandbox({ PATH: "/usr/bin:/bin", ...env });
  const executable = join(box.home, ".local/bin/mem");
  mkdirSync(dirname(executable), { recursive: true });
  try {
    linkSync(MEM, executable);
  } catch {
    // On another file system, `mem install` copies it.
  }

  const read = (path) => readFileSync(join(box.home, path), "utf8");

  /** Every folder and file in HOME, apart from mem's own. */
  function tree() {
    const names = readdirSync(box.home, { recursive: true }).filter(
      (name) => !/^(\.mem|\.local\/bin|shop\/\.git)\b/.test(name),
    );
    return Object.fromEntries(
      names.sort().map((name) => [name, lstatSync(join(box.home, name)).isFile() ? read(name) : null]),
    );
  }

  return { ...box, executable, read, readJson: (path) => Bun.JSONC.parse(read(path)), tree };
}
