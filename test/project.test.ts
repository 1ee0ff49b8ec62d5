import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ROOT } from "../build/compile.ts";
import { referencePages } from "../build/docs.ts";
import { MIGRATIONS } from "../src/store/migrations/all.ts";

const LAYERS = `main.ts cli mcp viewer doctor drain install sync import export history curate capture observe
  recall freshness hosts embed code log projects privacy store settings core`.split(/\s+/);

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const sources = [...new Bun.Glob("src/**/*.{ts,tsx}").scanSync(ROOT)];
const pages = readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));

test("imports point down the layers", () => {
  const rank = (path) => LAYERS.indexOf(relative("src", path).split("/")[0]);
  const upward = sources.flatMap((path) =>
    [...read(path).matchAll(/(?:from |import\()"(\.[^"]+\.tsx?)"/g)]
      .map(([, to]) => join(dirname(path), to))
      .filter((to) => to.startsWith("src/") && rank(to) < rank(path))
      .map((to) => `${path} imports ${to}`),
  );
  expect(sources.length).toBeGreaterThan(100);
  expect(upward).toEqual([]);
});

test("the architecture page names every layer and every table", () => {
  using db = new Database(":memory:");
  for (const migration of MIGRATIONS) db.run(migration);
  const tables = db
    .query("SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT LIKE 'sqlite%'")
    .values()
    .flat();
  const folders = readdirSync(join(ROOT, "src")).flatMap((name) => (name.includes(".") ? [] : `${name}/`));
  expect(tables).toContain("events");
  expect([...folders, ...tables].filter((name) => !read("docs/architecture.md").includes(`\`${name}\``))).toEqual([]);
});

test("the generated references are current (run `bun run docs`)", async () => {
  // The formatter pads tables.
  const plain = (text) => text.replace(/[ -]+/g, " ").replace(/\s+/g, "");
  for (const [name, text] of Object.entries(await referencePages())) expect(plain(read(name))).toBe(plain(text));
});

test("the README lists every page, and no link is broken", () => {
  expect(pages.filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
  const broken = ["README.md", ...pages].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:|#)([^)#\s]+)[^)]*\)/g)]
      .filter(([, to]) => !existsSync(join(ROOT, dirname(page), to)))
      .map(([, to]) => `${page} links to ${to}`),
  );
  expect(broken).toEqual([]);
});

test("the lock file names no registry", () => {
  expect(read("package-lock.json")).not.toMatch(/"resolved": "\w+:/);
});
