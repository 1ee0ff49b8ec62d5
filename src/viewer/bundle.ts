/** Macros: they run at build time, and what they return takes the call's place. */
import { join } from "node:path";

/** A file of the page with all that it imports, fonts included, minified. */
export function bundleFile(entry: string): string {
  // A macro runs inside the bundler, which cannot be entered twice.
  const { success, stdout, stderr } = Bun.spawnSync(
    [process.execPath, "build", join(import.meta.dir, "page", entry), "--production", "--target=browser"],
    { cwd: import.meta.dir },
  );
  if (!success) throw new Error(`cannot bundle ${entry}: ${stderr}`);
  return stdout.toString();
}
