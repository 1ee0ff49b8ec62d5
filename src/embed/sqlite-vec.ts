/** sqlite-vec only makes scans faster. Nothing may depend on it, because Apple's SQLite loads no extensions. */
import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { errorMessage } from "../core/errors.ts";
import { cachePath, writeAtomic } from "../core/files.ts";
import type { Db } from "../store/database.ts";

/**
 * The build fills in its target's platform and architecture, and embeds that one file. This must be one conditional
 * expression: with `if` and `return`, the build would also look for the other platforms' files.
 */
function importLibrary(): Promise<{ default: string }> {
  return process.platform === "win32"
    ? import(`sqlite-vec-windows-${process.arch}/vec0.dll`, { with: { type: "file" } })
    : process.platform === "darwin"
      ? import(`sqlite-vec-darwin-${process.arch}/vec0.dylib`, { with: { type: "file" } })
      : import(`sqlite-vec-linux-${process.arch}/vec0.so`, { with: { type: "file" } });
}

async function load(db: Db): Promise<string> {
  try {
    const path = (await importLibrary()).default;
    // The system cannot load a library from inside the executable. The embedded file's name holds its hash.
    const unpacked = cachePath("native", basename(path));
    if (!existsSync(unpacked)) writeAtomic(unpacked, readFileSync(path));
    db.loadExtension(unpacked, "sqlite3_vec_init");
    return "";
  } catch (error) {
    return errorMessage(error);
  }
}

const loadResults = new WeakMap<Db, Promise<string>>();

/** Loads it into this connection, once. Returns why it did not load, or "" when it did. */
export function loadSqliteVec(db: Db): Promise<string> {
  return loadResults.getOrInsertComputed(db, load);
}
