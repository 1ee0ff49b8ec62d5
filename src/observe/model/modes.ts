/** A mode says what the model looks for, which types and concepts it may use, and in which language it writes. */
import * as v from "valibot";
import { explainFailure, MemError } from "../../core/errors.ts";
import { dataPath, listDir, readText } from "../../core/files.ts";
import { CODE_CONCEPTS, type CODE_TYPES } from "../../core/memory.ts";

/** Names, each with what it means. The meaning may be empty. */
type Vocabulary = Record<string, string>;

export interface Mode {
  focus: string;
  types: Vocabulary;
  concepts: Vocabulary;
  /** The language's English name. */
  language?: string;
}

const CODE: Mode = {
  focus: "Skip routine steps, and whatever a look at the code or at `git log` shows, such as what was built or fixed.",
  types: {
    bugfix: "something broken now works",
    feature: "a new capability",
    refactor: "same behaviour, new structure",
    discovery: "something learned",
    decision: "a choice and its reason",
    change: "anything else",
  } satisfies Record<(typeof CODE_TYPES)[number], string>,
  concepts: Object.fromEntries(CODE_CONCEPTS.map((name) => [name, ""])),
};

const SHIPPED: Record<string, Mode> = {
  code: CODE,
  "code--chill": {
    ...CODE,
    focus:
      "Record only the user's rules and what would be costly to find out again: major decisions, hard bugs and traps.",
  },
  "email-investigation": {
    focus:
      "The agent is investigating a body of email. Record people, organisations, their ties, dated events and irregularities, with names, addresses, dates and amounts as written. Keep what a message says apart from what is inferred.",
    types: {
      entity: "a person, organisation or address",
      relationship: "a tie between entities",
      "timeline-event": "something that happened on a date",
      evidence: "a message that supports or undercuts a claim",
      anomaly: "something that does not fit",
      conclusion: "what the evidence adds up to",
    },
    concepts: { who: "", when: "", "what-happened": "", motive: "", "red-flag": "", corroboration: "" },
  },
};

const Name = v.pipe(v.string(), v.trim(), v.toLowerCase(), v.nonEmpty());
const Term = v.union([Name, v.object({ id: Name, description: v.optional(v.string(), "") })]);
const toPair = (term: v.InferOutput<typeof Term>): string[] =>
  typeof term === "string" ? [term, ""] : [term.id, term.description];
const Terms = v.pipe(v.array(Term), v.mapItems(toPair), v.transform<string[][], Vocabulary>(Object.fromEntries));

/** `description`, `observation_*` and `prompts` are claude-mem's keys, so that its mode files work as they are. */
const ModeFile = v.partial(
  v.object({
    ...v.entriesFromList(["focus", "language", "description"], v.string()),
    ...v.entriesFromList(["types", "concepts", "observation_types", "observation_concepts"], Terms),
    prompts: v.partial(v.object({ recording_focus: v.string(), skip_guidance: v.string() })),
  }),
);

function readModeFile(path: string, base: Mode | undefined): Mode {
  const { success, issues, output: file } = v.safeParse(ModeFile, Bun.JSONC.parse(readText(path) ?? ""));
  if (!success) throw new Error(`${v.getDotPath(issues[0]) ?? "it"}: ${issues[0].message}`);
  const types = file.types ?? file.observation_types ?? base?.types ?? {};
  if (Object.keys(types).length === 0) throw new Error('it needs a list of "types"');
  const guidance = [file.prompts?.recording_focus, file.prompts?.skip_guidance].join("\n").trim();
  const focus = file.focus || guidance || base?.focus || file.description || "";
  const concepts = file.concepts ?? file.observation_concepts ?? base?.concepts ?? {};
  return { focus, types, concepts, language: file.language ?? base?.language };
}

function nameLanguage(tag: string): string | undefined {
  if (!/^[a-z]{2,3}(?:-[a-z]{4})?(?:-[a-z]{2}|-\d{3})?$/.test(tag)) return undefined;
  return new Intl.DisplayNames("en", { type: "language", fallback: "none" }).of(tag);
}

function findMode(name: string, files: Map<string, string>): Mode | undefined {
  const [, parentName, suffix = ""] = /^(.+)--(.+)$/.exec(name) ?? [];
  const parent = parentName ? findMode(parentName, files) : undefined;
  const language = nameLanguage(suffix.replace("_", "-"));
  const shipped = Object.hasOwn(SHIPPED, name) ? SHIPPED[name] : undefined;
  const known = shipped ?? (parent && language ? { ...parent, language } : undefined);
  const file = files.get(name);
  if (!file) return known;
  return explainFailure(`the mode file ${file} cannot be used`, () => readModeFile(file, known ?? parent));
}

/** A shipped mode, or `modes/<name>.json` in the data folder. `parent--suffix` is a file laid over its parent, or a language. */
export function loadMode(name: string): Mode {
  const own = listDir(dataPath("modes")).filter((file) => /\.json$/i.test(file));
  const files = new Map(own.map((file) => [file.slice(0, -5).toLowerCase(), dataPath("modes", file)]));
  const mode = findMode(name.toLowerCase(), files);
  if (mode) return mode;
  const known = [...new Set([...Object.keys(SHIPPED), ...files.keys()])].join(", ");
  const advice = `each also with a language code, as in code--es. Your own go in ${dataPath("modes")}`;
  throw new MemError(`there is no mode "${name}". The modes are ${known}, ${advice}`);
}
