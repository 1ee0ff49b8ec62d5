/** The labelled projects of ../shared/data/projects, and scores against their labels. LABELS.md there has the rubric. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { shared } from "../support/needs.ts";

/** Nothing is tuned on these, so that their figures stand for projects that `mem` has not seen. */
export const SET_ASIDE = ["cipher-box", "lightfast", "meow", "oh-my-posh", "session-bridge"];

const DATA = shared("data/projects");

export const readRows = (path) =>
  existsSync(path)
    ? readFileSync(path, "utf8")
        .split("\n")
        .filter(Boolean)
        .map((line) => JSON.parse(line))
    : [];

export const readLabels = (name, project) =>
  readRows(join(DATA, `${name}.jsonl`)).filter((row) => row.project === project);

/** `wanted` is `open`, `aside`, `all`, or names with commas. */
export function listProjects(wanted = "open") {
  const all = readdirSync(join(DATA, "sessions")).flatMap((host) =>
    readdirSync(join(DATA, "sessions", host)).map((name) => ({ name, folder: join(DATA, "sessions", host, name) })),
  );
  const group = (name) => (SET_ASIDE.includes(name) ? "aside" : "open");
  return all.filter(({ name }) => ["all", group(name), name].some((each) => wanted.split(",").includes(each)));
}

/** Unpacks a project's transcripts into a sandbox, and returns their paths, oldest first. */
export function unpackSessions(box, { name, folder }) {
  return readdirSync(folder)
    .map((file) => {
      const text = Buffer.from(Bun.gunzipSync(readFileSync(join(folder, file)))).toString();
      return {
        path: box.write(`sessions/${name}/${file.slice(0, -3)}`, text),
        start: /"timestamp": ?"([^"]+)"/.exec(text)?.[1] ?? "",
      };
    })
    .sort((a, b) => a.start.localeCompare(b.start))
    .map(({ path }) => path);
}

const plain = (text) => (text ?? "").toLowerCase().replace(/\s+/g, " ").trim();
const overlap = (a, b) => Boolean(a && b) && (plain(a).includes(plain(b)) || plain(b).includes(plain(a)));

/** A quick, rough count of the must-know facts of which the briefing's items hold a key string. */
export function scoreMustKnow(project, items) {
  const text = plain(items.map((item) => item.text).join("\n"));
  const facts = readLabels("must-know", project);
  return {
    facts: facts.length,
    keyed: facts.filter(({ keys }) => keys.some((key) => text.includes(plain(key)))).length,
  };
}

/** `rules` is that of `mem rules --json`. A kept rule is right when it rests on a labelled quotation. */
export function scoreRules(project, rules) {
  const labels = readLabels("rules", project);
  const rests = (rule, label) => overlap(rule.quote ?? rule.text, label.quote);
  const active = rules.filter(({ status }) => status === "active");
  const clear = labels.filter(({ strength, lifted, repeats }) => strength === "clear" && !lifted && !repeats);
  return {
    active: active.length,
    right: active.filter((rule) => labels.some((label) => rests(rule, label))).length,
    clear: clear.length,
    found: clear.filter((first) =>
      labels.some(
        (label) => (label === first || label.rule === first.rule) && rules.some((rule) => rests(rule, label)),
      ),
    ).length,
  };
}
