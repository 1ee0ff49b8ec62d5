/**
 * Replays the last commits of the repository at `MEM_BENCH_REPO` as edits through the hook and the drain. Whenever a
 * cited file changes, and once more at the end, `git diff` says whether the lines of each cited symbol changed.
 */
import { Database } from "bun:sqlite";
import { join } from "node:path";
import { fingerprintSymbols } from "../../src/code/fingerprint.ts";
import { findLanguage } from "../../src/code/languages.ts";
import { tryReadSource } from "../../src/code/source.ts";
import { COMMENT_LINE, isContainer } from "../../src/code/symbol.ts";
import { readCitations } from "../../src/freshness/citations.ts";
import { makeQuickJudge } from "../../src/freshness/freshness.ts";
import { scrub } from "../../src/privacy/scrub/scrub.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";
import { markdownTable } from "./measure.ts";

const COMMITS = Number(process.env.MEM_BENCH_COMMITS ?? 300);
const EDITS_PER_COMMIT = 20;

const span = (first, count) => Array.from({ length: count }, (_, i) => first + i);
const share = (part, whole) => `${part} of ${whole} (${whole ? ((100 * part) / whole).toFixed(1) : 0}%)`;

async function versionOf(root, path) {
  const text = scrub(tryReadSource(root, path)?.text ?? "");
  return { lines: text.split("\n"), symbols: (await fingerprintSymbols(path, text)).symbols };
}

/** A symbol's lines. Those of a class leave out its members and the comments and blank lines between them. */
function linesOf(symbol, { lines, symbols }) {
  const all = span(symbol.line, symbol.endLine - symbol.line + 1);
  const members = symbols.filter((s) => s.depth > symbol.depth && s.start >= symbol.start && s.end <= symbol.end);
  if (!isContainer(symbol.kind) || members.length === 0) return all;
  const inMember = (n) => n !== symbol.line && members.some(({ line, endLine }) => n >= line && n <= endLine);
  return all.filter((n) => !inMember(n) && lines[n - 1].trim() && !COMMENT_LINE.test(lines[n - 1]));
}

/** Whether a diff removes one of the symbol's old lines, or adds one of the lines that it has now. */
function isTouched(diff, { symbol, version }, now) {
  const hunks = [...diff.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/gm)].map(([, a, b = 1, c, d = 1]) => ({
    at: Number(a),
    removed: span(Number(a), Number(b)),
    added: span(Number(c), Number(d)),
  }));
  const [removed, added] = [new Set(hunks.flatMap((h) => h.removed)), new Set(hunks.flatMap((h) => h.added))];
  if (linesOf(symbol, version).some((n) => removed.has(n))) return true;
  const moved = hunks.reduce((n, h) => (h.at < symbol.line ? n + h.added.length - h.removed.length : n), symbol.line);
  const same = now.symbols.findLast((s) => s.path === symbol.path && s.line <= moved && s.endLine >= moved);
  const own = same ? linesOf(same, now) : span(moved, symbol.endLine - symbol.line + 1);
  return own.some((n) => added.has(n));
}

const squeezed = (symbol, version) =>
  linesOf(symbol, version)
    .map((n) => version.lines[n - 1])
    .join("")
    .replace(/\s/g, "")
    .replaceAll("'", '"')
    .replace(/,(?=[)\]}])/g, "");

/** git reports a symbol that was only moved, respaced, requoted or given trailing commas, and it must stay current. */
function isOnlyLayout({ symbol, version }, now) {
  return now.symbols.some((s) => s.path === symbol.path && squeezed(s, now) === squeezed(symbol, version));
}

function tally(name, trials, isFlagged) {
  const [touched, untouched] = [trials.filter((t) => t.touched), trials.filter((t) => !t.touched)];
  return [name, ...[touched, untouched].map((group) => share(group.filter(isFlagged).length, group.length))];
}

export default async function () {
  const source = process.env.MEM_BENCH_REPO;
  if (!source) return "Skipped: set `MEM_BENCH_REPO` to the path of a git repository.";
  const box = sandbox();
  const root = join(box.home, "replay");
  box.git(box.home, "clone", "-q", "--shared", "--no-checkout", source, root);
  const git = (...args) => box.git(root, "-c", "core.quotePath=false", ...args);
  const diffOf = (from, to, path, context) => git("diff", "--histogram", `-U${context}`, from, to, "--", path);
  const commits = git("rev-list", "--first-parent", "--reverse", `-${COMMITS + 1}`, "HEAD").split("\n");
  const agent = session(box, { cwd: root });
  await agent.prompt("Replay the history");
  using db = new Database(join(box.data, "mem.db"));
  db.run("PRAGMA busy_timeout = 10000");
  const citations = () => readCitations(db, root, "project_id", 1).filter(({ symbol }) => symbol);
  const judged = () => {
    const judge = makeQuickJudge(db, root);
    return new Map(citations().map((citation) => [citation.id, judge(citation)]));
  };

  const cited = new Map();
  async function trialsOf(subjects, commit, inHook) {
    const [states, diffs, versions, trials] = [judged(), new Map(), new Map(), []];
    for (const subject of subjects) {
      const { id, path, origin } = subject;
      if (!versions.has(path)) versions.set(path, await versionOf(root, path));
      const diff = diffs.getOrInsertComputed(origin + path, () => diffOf(origin, commit, path, 0));
      const byGit = isTouched(diff, subject, versions.get(path));
      const touched = byGit && !isOnlyLayout(subject, versions.get(path));
      trials.push({
        subject,
        commit,
        byGit,
        touched,
        fileChanged: diff !== "",
        state: states.get(id),
        hook: inHook?.get(id),
      });
    }
    return trials;
  }

  const [during, strict] = [[], []];
  for (const [i, commit] of commits.slice(1).entries()) {
    git("checkout", "-q", "-f", commit);
    const inHook = judged();
    const changed = git("diff", "--name-only", "--no-renames", commits[i], commit).split("\n");
    const edited = changed.filter((path) => findLanguage(path)?.grammar && tryReadSource(root, path));
    await agent.prompt(`Apply commit ${commit}`);
    for (const path of edited.slice(0, EDITS_PER_COMMIT)) {
      const hunks = diffOf(commits[i], commit, path, 3)
        .split(/^@@.*\n/m)
        .slice(1);
      const structuredPatch = hunks.map((hunk) => ({ lines: hunk.split("\n").filter(Boolean) }));
      await agent.tool("Edit", { file_path: join(root, path) }, { structuredPatch });
    }
    await box.ok(["drain"], { cwd: root });

    const watched = [...cited.values()].filter(({ path, retired }) => !retired && changed.includes(path));
    for (const trial of await trialsOf(watched, commit, inHook)) {
      if (!trial.subject.seenByGit) strict.push({ ...trial, touched: trial.byGit });
      trial.subject.seenByGit ||= trial.byGit;
      trial.subject.retired = trial.touched;
      during.push(trial);
    }
    for (const [path, fresh] of Map.groupBy(
      citations().filter(({ id }) => !cited.has(id)),
      (c) => c.path,
    )) {
      const version = await versionOf(root, path);
      for (const { id, symbol: hash, digest } of fresh) {
        const symbol = version.symbols.find(({ print }) => print.symbol === hash && print.digest === digest);
        cited.set(id, { id, path, origin: commit, symbol, version });
      }
    }
  }

  const atEnd = await trialsOf([...cited.values()], commits.at(-1));
  const isStale = (state) => state === "changed" || state === "gone";
  const disputes = during
    .filter(({ touched, state }) => touched !== isStale(state))
    .map(({ subject: { path, origin, symbol }, commit, state }) => {
      return `- ${state ?? "no claim"}: ${path}:${symbol.line} \`${symbol.name}\`, ${origin.slice(0, 8)}..${commit.slice(0, 8)}`;
    });
  return [
    `${commits.length - 1} commits, ${cited.size} cited symbols. Targets: at least 98% of changed, at most 2% of untouched.`,
    markdownTable(
      ["Check", "Changed or removed, flagged", "Untouched, flagged"],
      [
        tally("By symbol, each time its file changes", during, (t) => isStale(t.state)),
        tally("The same, counting moves and reformatting as changes", strict, (t) => isStale(t.state)),
        tally("In a hook, before any drain", during, (t) => isStale(t.hook)),
        tally("By whole file, each time it changes", during, (t) => t.fileChanged),
        tally("By symbol, at the last commit", atEnd, (t) => isStale(t.state)),
        tally("By whole file, at the last commit", atEnd, (t) => t.fileChanged),
      ],
    ),
    `Changed symbols that a hook called current: ${during.filter((t) => t.touched && t.hook === "current").length}.`,
    disputes.length > 0 && `The first disagreements with git:\n\n${disputes.slice(0, 20).join("\n")}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}
