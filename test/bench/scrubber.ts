/**
 * The scrubber both ways: secrets caught, and redactions in real sessions that hold no credentials.
 * With `SECRET_CASES=FILE` it scores cases that someone else wrote instead, and lists the mistakes on stderr.
 */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../../build/compile.ts";
import { openGate } from "../../src/capture/admit.ts";
import { readJsonLines } from "../../src/core/lines.ts";
import { formatCount } from "../../src/core/text.ts";
import { scrub } from "../../src/privacy/scrub/scrub.ts";
import { loadConfig } from "../../src/settings/load.ts";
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
  return `| ${label} | ${templates.length} | ${formatCount(caught.length)} of ${formatCount(samples.length)} |`;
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
    `${Math.round((megabytes / milliseconds) * 1000)} MB/s), ${changed.length} of ${formatCount(distinct.size)} distinct ` +
    "lines were changed. The sessions hold no credentials, so each counts as false, made-up passwords in tests included."
  );
}

/** Each line of the file is `{"kind","text","secret"}`, where `kind` is shape, name, neither or harmless. */
function blindCases(path: string): string {
  const cases = [...readJsonLines(path)].map(({ row }) => row as { kind: string; text: string; secret?: string });
  const gate = openGate(loadConfig({}).settings);
  const isRight = ({ text, secret }: (typeof cases)[number]): boolean => {
    const entry = gate({ kind: "reply", text, host: "generic", session: "s", cwd: "/", time: 0 }, {});
    const kept = typeof entry === "string" ? "" : entry.draft.text;
    if (!secret) return kept === text.replaceAll("\r\n", "\n").trim();
    const around = text.replaceAll(secret, "");
    return (secret.match(/.{8}/g) ?? [])
      .concat(secret)
      .every((piece) => !kept.includes(piece) || around.includes(piece));
  };
  const rows = [...Map.groupBy(cases, ({ kind }) => kind)].map(([kind, own]) => {
    const wrong = own.filter((each) => !isRight(each));
    for (const { text } of wrong) console.error(kind, JSON.stringify(text), "\n  =>", JSON.stringify(scrub(text)));
    return `| ${kind} | ${own.length - wrong.length} of ${own.length} |`;
  });
  return ["| Blind cases | Caught, or if harmless left alone |", "|---|---|", ...rows].join("\n");
}

export default async function (): Promise<string> {
  if (process.env.SECRET_CASES) return blindCases(process.env.SECRET_CASES);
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
