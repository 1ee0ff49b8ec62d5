/** `bun run release [target…]` writes the executables, their licences, the install scripts and the checksums to `dist/release`. */
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { packages } from "../package-lock.json";
import { compile, MAIN, ROOT } from "./compile.ts";
import { LICENCES_FILE, licencesOf } from "./licences.ts";
import { RELEASE_FOLDER, writeReleaseFiles } from "./release-files.ts";

const TARGETS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "windows-x64"] as const;
type Target = (typeof TARGETS)[number];

const MAX_BYTES = 110_000_000;

/** The folder of a package for another platform, which npm does not install. It must match the lock file. */
async function fetched(name: string): Promise<string> {
  const { version, integrity } = packages[`node_modules/${name}` as "node_modules/bun"];
  const cache = join(ROOT, ".cache/release", `${basename(name)}-${version}`);
  const folder = join(cache, "node_modules", name);
  if (existsSync(join(folder, "package.json"))) return folder;
  mkdirSync(cache, { recursive: true });
  const tarball = join(cache, (await Bun.$`npm pack --silent ${name}@${version}`.cwd(cache).text()).trim());
  const bytes = readFileSync(tarball);
  rmSync(tarball);
  if (`sha512-${Bun.CryptoHasher.hash("sha512", bytes, "base64")}` !== integrity)
    throw new Error(`${name}@${version} does not match its checksum in package-lock.json`);
  await new Bun.Archive(bytes).extract(cache);
  mkdirSync(dirname(folder), { recursive: true });
  renameSync(join(cache, "package"), folder);
  return folder;
}

export async function buildTarget(target: Target, folder: string): Promise<Bun.BuildOutput> {
  const suffix = target.startsWith("windows") ? ".exe" : "";
  const native = target === `${process.platform.replace("win32", "windows")}-${process.arch}`;
  const vec = await fetched(`sqlite-vec-${target}`);
  const runtime = native ? undefined : await fetched(`@oven/bun-${target.replace("arm64", "aarch64")}`);
  const filter = new RegExp(`^sqlite-vec-${target}/`);
  const outfile = join(folder, `mem-${target}${suffix}`);
  const output = await compile(MAIN, {
    outfile,
    // Windows is tested under Wine as bytecode, and so it is released that way.
    aot: native && !suffix,
    target: `bun-${target}`,
    ...(runtime && { executablePath: join(runtime, `bin/bun${suffix}`) }),
    plugins: [
      {
        name: "sqlite-vec",
        setup: (build) =>
          void build.onResolve({ filter }, ({ path }) => ({ path: realpathSync(join(vec, basename(path))) })),
      },
    ],
  });
  const libraries = Object.keys(output.metafile?.inputs ?? {}).filter((path) => /vec0\.\w+$/.test(path));
  if (libraries.length !== 1 || !libraries[0]?.includes(target))
    throw new Error(
      `${target} must hold its own sqlite-vec and no other, but holds: ${libraries.join(", ") || "none"}`,
    );
  const { size } = statSync(outfile);
  if (size > MAX_BYTES) throw new Error(`${outfile} has ${size} bytes; the limit is ${MAX_BYTES}`);
  console.log(`${basename(outfile)}  ${(size / 1e6).toFixed(1)} MB`);
  return output;
}

if (import.meta.main) {
  const wanted = process.argv.length > 2 ? (process.argv.slice(2) as Target[]) : TARGETS;
  const unknown = wanted.find((target) => !TARGETS.includes(target));
  if (unknown) throw new Error(`there is no target "${unknown}". The targets are: ${TARGETS.join(", ")}`);

  rmSync(RELEASE_FOLDER, { recursive: true, force: true });
  const outputs: Bun.BuildOutput[] = [];
  for (const target of wanted) outputs.push(await buildTarget(target, RELEASE_FOLDER));
  writeFileSync(join(RELEASE_FOLDER, LICENCES_FILE), licencesOf(outputs));
  copyFileSync(join(ROOT, "LICENSE"), join(RELEASE_FOLDER, "LICENSE"));
  writeReleaseFiles(RELEASE_FOLDER);
}
