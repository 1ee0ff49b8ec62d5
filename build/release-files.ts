/** Adds the install scripts and the checksums to a folder of executables: `bun build/release-files.ts [its public URL]`. */
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const RELEASE_FOLDER = join(import.meta.dir, "../dist/release");

export function writeReleaseFiles(folder: string, url = ""): void {
  if (/[^\w:/.@~%+-]/.test(url)) throw new Error(`"${url}" cannot be written into a script`);
  const read = (name: string): string => readFileSync(join(import.meta.dir, name), "utf8");
  writeFileSync(join(folder, "install.sh"), read("install.sh").replace("URL:-}", `URL:-${url}}`));
  writeFileSync(join(folder, "install.ps1"), read("install.ps1").replace("else { '' }", `else { '${url}' }`));
  const sums = readdirSync(folder)
    .filter((file) => file !== "SHA256SUMS")
    .sort()
    .map((file) => `${Bun.CryptoHasher.hash("sha256", readFileSync(join(folder, file)), "hex")}  ${file}\n`);
  writeFileSync(join(folder, "SHA256SUMS"), sums.join(""));
}

if (import.meta.main) writeReleaseFiles(RELEASE_FOLDER, process.argv[2]);
