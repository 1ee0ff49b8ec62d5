/** The scrubber both ways: secrets caught, and redactions in real sessions that hold no credentials. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../build/compile.ts";
import { grouped } from "../../src/core/text.ts";
import { scrub } from "../../src/privacy/scrub/scrub.ts";
import { CONTEXT_EXAMPLES, fill, RULE_EXAMPLES, SURROUNDINGS, TOKEN_EXAMPLES } from "../privacy/scrub/examples.ts";

const SESSIONS = join(ROOT, "../shared/data/sessions");
const SAMPLES = 20;
/** Beyond the seeds that the tests use. */
const FIRST_SEED = 1000;

function caughtRow(label: string, templates: string[]): string {
  const samples = templates.flatMap((template) =>
    Array.from({ length: SAMPLES }, (_, at) => fill(template, FIRST_SEED + at)),
  );
  const caught = samples.filter(({ text, secrets, scrubbed }) => {
    const result = scrub(text);
    const pieces: string[] = secrets.flatMap((secret: string) => secret.match(/.{8}/g) ?? [secret]);
    return pieces.every((piece) => !result.includes(piece) || scrubbed.includes(piece));
  });
  return `| ${label} | ${templates.length} | ${grouped(caught.length)} of ${grouped(samples.length)} |`;
}

async function sessionTexts(): Promise<string[]> {
  const texts: string[] = [];
  for (const path of new Bun.Glob("**/*.jsonl").scanSync({ cwd: SESSIONS, absolute: true })) {
    for (const line of (await Bun.file(path).text()).split("\n").filter(Boolean)) {
      JSON.parse(line, (_, value) => {
        if (typeof value === "string") texts.push(value);
        return value;
      });
    }
  }
  return texts;
}

async function falseRedactions(): Promise<string> {
  if (!existsSync(SESSIONS)) return "False redactions were skipped: they need `../shared`.";
  const texts = await sessionTexts();
  const started = performance.now();
  const results = texts.map((text) => scrub(text));
  const milliseconds = performance.now() - started;
  const lines = texts.flatMap((text) => text.split("\n"));
  const kept = new Set(results.flatMap((text) => text.split("\n")));
  const distinct = new Set(lines);
  const changed = [...distinct].filter((line) => !kept.has(line));
  const megabytes = texts.reduce((sum, text) => sum + Buffer.byteLength(text), 0) / 1e6;
  return (
    `In every string of the real sessions (${megabytes.toFixed(1)} MB, scrubbed at ` +
    `${Math.round((megabytes / milliseconds) * 1000)} MB/s), ${changed.length} of ${grouped(distinct.size)} distinct ` +
    "lines were changed. The sessions hold no credentials, so each counts as false, made-up passwords in tests included."
  );
}

export default async function (): Promise<string> {
  const tokens: string[] = Object.values(TOKEN_EXAMPLES);
  return [
    `Secrets are ${SAMPLES} random fillings of each of the project's own examples. One is caught when no piece of it is left.`,
    "",
    "| Secrets | Formats | Caught |",
    "|---|---|---|",
    ...Object.entries(SURROUNDINGS).map(([name, surround]) =>
      caughtRow(`Provider tokens: ${name}`, tokens.map(surround)),
    ),
    caughtRow("Known by name or surroundings", [...Object.values(RULE_EXAMPLES), ...CONTEXT_EXAMPLES]),
    "",
    await falseRedactions(),
  ].join("\n");
}
