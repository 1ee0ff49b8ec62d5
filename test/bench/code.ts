/** Outlines and symbol search, on the real files under the folder `MEM_BENCH_SOURCES`. */
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { findLanguage } from "../../src/code/languages.ts";
import { outline } from "../../src/code/outline.ts";
import { tryReadSource } from "../../src/code/source.ts";
import { listSourceFiles } from "../../src/code/walk.ts";
import { MEM, sandbox } from "../support/sandbox.ts";
import { markdownTable, quantile, race, raceTable } from "./measure.ts";

const LARGE_BYTES = 32 * 1024;
const SEARCHED_FILES = 2000;
const TIMED_LINES = 3000;

const percent = (ratio) => `${(100 * ratio).toFixed(1)}%`;

async function sizes(root, files) {
  const rows = [];
  for (const [language, group] of Map.groupBy(files, (file) => file.language)) {
    const texts = [];
    for (const { path } of group) texts.push(await outline(root, path));
    const ratios = texts.map((text, i) => Buffer.byteLength(text) / group[i].bytes);
    const count = (note) => texts.filter((text) => text.includes(note)).length;
    const shares = [0.5, 1].map((share) => percent(quantile(ratios, share)));
    rows.push([language, group.length, ...shares, count("Unfold a symbol to see"), count("To list them")]);
  }
  return markdownTable(
    ["Files of 32 KB or more", "Count", "Median outline", "Largest", "Some signatures left out", "Symbols left out"],
    rows,
  );
}

/** A project that holds copies of these files. */
function projectOf(root, files) {
  const box = sandbox();
  for (const { path } of files) cpSync(join(root, path), join(box.cwd, path));
  return { box, job: (...args) => ({ cmd: [MEM, ...args], cwd: box.cwd, env: box.env }) };
}

/** In each language, the file whose length is nearest to 3,000 lines, if one is within a third of that. */
async function outlineSpeed(root, files) {
  const distance = ({ lines }) => Math.abs(lines - TIMED_LINES);
  const near = files.filter((file) => distance(file) <= TIMED_LINES / 3).sort((a, b) => distance(a) - distance(b));
  const chosen = [...Map.groupBy(near, (file) => file.language).values()].map(([file]) => file);
  const { job } = projectOf(root, chosen);
  const cases = chosen.map(({ language, lines, path }) => [
    `outline, ${language}, ${lines} lines`,
    job("outline", path),
  ]);
  return raceTable(await race(Object.fromEntries(cases), 15), Object.fromEntries(cases.map(([name]) => [name, 30])));
}

async function searchSpeed(root, files) {
  const step = Math.max(1, files.length / SEARCHED_FILES);
  const chosen = Array.from({ length: Math.min(files.length, SEARCHED_FILES) }, (_, i) => files[Math.floor(i * step)]);
  const { box, job } = projectOf(root, chosen);
  const search = job("symbols", "parse", "header");
  const after = () => rmSync(join(box.data, "cache"), { recursive: true });
  // On a slow machine the first search stops indexing at its time limit, and the next would not be a warm one.
  const finish = async () => {
    for (const _ of [1, 2]) await box.ok(["symbols", "e"]);
  };
  const [, cold, warm] = await race({ cold: { ...search, after: finish }, warm: { ...search, after } }, 1);
  const times = (field) =>
    `cold ${cold[field].toFixed(0)} ms, warm ${warm[field].toFixed(0)} ms, or ${percent(warm[field] / cold[field])}`;
  return `Search over ${chosen.length} files: ${times("median")} (target: under 10%). In CPU time: ${times("cpu")}.`;
}

export default async function () {
  const root = process.env.MEM_BENCH_SOURCES;
  if (!root) return "Skipped: set `MEM_BENCH_SOURCES` to a folder of real repositories.";
  const files = listSourceFiles(root, "").flatMap((path) => {
    const text = tryReadSource(root, path)?.text;
    return text
      ? { path, language: findLanguage(path).name, bytes: Buffer.byteLength(text), lines: text.split("\n").length }
      : [];
  });
  const large = files.filter(({ bytes }) => bytes >= LARGE_BYTES);
  return [await sizes(root, large), await outlineSpeed(root, files), await searchSpeed(root, files)].join("\n\n");
}
