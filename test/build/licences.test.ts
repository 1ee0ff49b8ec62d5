import { expect, test } from "bun:test";
import { MAIN } from "../../build/compile.ts";
import { licencesOf } from "../../build/licences.ts";

test("the notices cover what is bundled, directly, through another package or by a macro, and nothing else", async () => {
  const text = licencesOf([await Bun.build({ entrypoints: [MAIN], target: "bun", metafile: true })]);
  const names = [...text.matchAll(/^======== (\S+)/gm)].map(([, name]) => name);
  expect(names).toEqual(expect.arrayContaining(["Bun", "valibot", "zod", "tree-sitter-scala", "tree-sitter-wasms"]));
  for (const unused of ["express", "typescript", "fast-check", "playwright-core"]) expect(names).not.toContain(unused);
  expect(text).toMatch(/======== valibot [^=]+=+\s+MIT License\s+Copyright/);
});
