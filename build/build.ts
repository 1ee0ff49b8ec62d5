/** Writes `dist/mem`, unless it was built from these very sources. */
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../src/core/files.ts";
import { compile, MAIN, ROOT } from "./compile.ts";
import { LICENCES_FILE, licencesOf } from "./licences.ts";

const SUFFIX = process.platform === "win32" ? ".exe" : "";
const [executable, stampFile] = [join(ROOT, `dist/mem${SUFFIX}`), join(ROOT, "dist/stamp")];

function digestOfSources(): string {
  const hasher = new Bun.CryptoHasher("sha256").update(Bun.revision);
  const paths = ["src/**", "build/**", "hooks/**", "package*.json"].flatMap((pattern) => [
    ...new Bun.Glob(pattern).scanSync(ROOT),
  ]);
  for (const path of paths.sort()) hasher.update(`\0${path}\0`).update(readFileSync(join(ROOT, path)));
  return hasher.digest("hex");
}

// After an edit, `bun test` makes do with bytecode, which builds in a second and is what the other platforms are released as.
const aot = process.env.NODE_ENV !== "test";
const digest = digestOfSources();
const stamp = existsSync(executable) ? readText(stampFile) : undefined;

if (stamp !== `${digest} aot` && (aot || stamp !== `${digest} bytecode`)) {
  rmSync(stampFile, { force: true });
  // A hook or a drain may be running the old file.
  const outfile = join(ROOT, `dist/next-${process.pid}${SUFFIX}`);
  const output = await compile(MAIN, { outfile, aot });
  renameSync(outfile, executable);
  if (aot) writeFileSync(join(ROOT, "dist", LICENCES_FILE), licencesOf([output]));
  writeFileSync(stampFile, `${digest} ${aot ? "aot" : "bytecode"}`);
}
