import { expect, test } from "bun:test";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { claudeMem, device, idOf } from "./support.ts";

/** A repository with one observation about a file in each folder. */
async function workedIn(folders, settings) {
  const box = device(settings);
  using source = claudeMem(join(box.home, "theirs.db"));
  const observe = source.session("shop");
  for (const folder of folders)
    observe(`Café work in ${folder}`, { files_modified: [box.write(`shop/${folder}/a.ts`, "")] });
  await box.ok(["import", source.path]);
  return { ...box, observe, read: (path) => readFileSync(join(box.cwd, path), "latin1") };
}

test("nothing is written by default", async () => {
  const box = await workedIn(["src"]);
  await box.ok(["drain"]);
  expect(existsSync(join(box.cwd, "src/CLAUDE.md"))).toBe(false);
});

test("blocks go only where they belong, and `off` gives every byte back", async () => {
  const box = await workedIn(
    [".", "src", "lib", "bare", "dist/js", "docs/api", "linked", ".claude/commands", "public"],
    {
      folderContextExclude: "docs",
    },
  );
  const own = { "lib/CLAUDE.md": "\xef\xbb\xbf# R\xe8gles $& \r\nKeep me\r\n", "bare/CLAUDE.md": "no final newline" };
  for (const [path, bytes] of Object.entries(own)) box.write(`shop/${path}`, Buffer.from(bytes, "latin1"));
  box.write("shop/.gitignore", "dist/\n");
  symlinkSync(box.write("outside.md", "outside"), join(box.cwd, "linked/CLAUDE.md"));
  await box.ok(["folders", "on"]);
  const written = await box.ok(["folders", "on"]);
  expect(written.trim().split("\n")).toEqual(
    ["bare", "lib", "src"].map((folder) => join(box.cwd, folder, "CLAUDE.md")),
  );
  expect(readFileSync(join(box.cwd, "src/CLAUDE.md"), "utf8").match(/Café work in \w+/g)).toEqual(["Café work in src"]);
  expect(box.read("lib/CLAUDE.md")).toStartWith(own["lib/CLAUDE.md"]);
  expect(await box.ok(["folders", "off"])).toContain("3 files");
  await box.ok(["drain"]);
  for (const [path, bytes] of Object.entries(own)) expect(box.read(path)).toBe(bytes);
  expect(existsSync(join(box.cwd, "src/CLAUDE.md"))).toBe(false);
});

test("the drain keeps a block current, no title ends it, and a forgotten memory leaves no stub", async () => {
  const box = await workedIn(["src", "lib"], { folderContext: true, folderContextFile: "AGENTS.md" });
  await box.ok(["drain"]);
  box.write("shop/lib/AGENTS.md", `Above\n\n${readFileSync(join(box.cwd, "lib/AGENTS.md"))}Below\n`);
  await box.ok(["edit", idOf(box, "in lib"), "--title", "Sly <!-- /mem-context --> [mem:end] title"]);
  await box.ok(["drain"]);
  expect(box.read("lib/AGENTS.md").match(/<!-- \/mem-context|\[mem:end\]|Sly/g)).toHaveLength(3);
  await box.ok(["forget", idOf(box, "Sly"), idOf(box, "in src"), "--yes"]);
  await box.ok(["drain"]);
  expect(box.read("lib/AGENTS.md")).toBe("Above\n\nBelow\n");
  expect(existsSync(join(box.cwd, "src/AGENTS.md"))).toBe(false);
});
