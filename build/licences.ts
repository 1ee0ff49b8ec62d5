/** The notices for all that an executable holds and we did not write. */
import { readdirSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { LANGUAGES } from "../src/code/languages.ts";
import { dependencies } from "../src/package.json";
import { ROOT } from "./compile.ts";

export const LICENCES_FILE = "THIRD-PARTY-LICENSES.txt";

interface Manifest {
  name: string;
  version: string;
  license?: string;
  author?: string | { name: string };
  repository?: string | { url: string };
}

const read = (...parts: string[]): string => readFileSync(join(...parts), "utf8").trim();
const installed = (name: string): string => join(ROOT, "node_modules", name);

/** The folders of the packages that the bundler read. */
function bundled({ metafile }: Bun.BuildOutput): string[] {
  const paths = Object.keys(metafile?.inputs ?? {}).map((path) => resolve(path).replaceAll("\\", "/"));
  return paths.flatMap((path) => /^.*\/node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []);
}

function noticeOf(folder: string): [heading: string, text: string] {
  const { name, version, license, author, repository } = JSON.parse(read(folder, "package.json")) as Manifest;
  const texts = readdirSync(folder).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  if (!license && texts.length === 0) throw new Error(`${name} is bundled, but states no licence`);
  const source = [
    typeof author === "object" ? author.name : author,
    typeof repository === "object" ? repository.url : repository,
  ];
  const absent = `The package has no licence file. Its author and source: ${source.filter(Boolean).join(", ")}`;
  return [`${name} ${version} (${license})`, texts.map((file) => read(folder, file)).join("\n\n") || absent];
}

export function licencesOf(outputs: Bun.BuildOutput[]): string {
  const grammars = LANGUAGES.flatMap(({ grammar }) =>
    grammar?.startsWith("tree-sitter-wasms/") ? basename(grammar, ".wasm") : [],
  );
  // What a macro embeds never passes the bundler, so every direct dependency is named too.
  const packages = new Map(
    [...new Set([...outputs.flatMap(bundled), ...Object.keys(dependencies).map(installed)])].map(noticeOf),
  );
  const notices = [
    [
      `Bun ${Bun.version}, the runtime`,
      read(installed("bun-types"), "docs/project/license.mdx").replace(/^---.*?---\s*/s, ""),
    ],
    ...[...packages].sort(),
    [
      "The grammars in tree-sitter-wasms",
      `Each is under the licence of its own project, whose text that package leaves out:\n${grammars.join("\n")}`,
    ],
  ];
  return `${notices.map(([heading, text]) => `======== ${heading} ========\n\n${text}`).join("\n\n")}\n`;
}
