import { resolve } from "node:path";
import { wakeDrain } from "../../capture/wake.ts";
import { MemError, UsageError } from "../../core/errors.ts";
import { readFields } from "../../core/facts.ts";
import { quote } from "../../core/frame.ts";
import type { Memory } from "../../core/memory.ts";
import { expandPath } from "../../core/paths.ts";
import { plural } from "../../core/text.ts";
import { parseChoice } from "../../core/typed.ts";
import { accept, setScope } from "../../curate/acts.ts";
import { describeSaved, type Note, remember } from "../../curate/remember.ts";
import { usualRulesFile, writeRules } from "../../curate/rules-file.ts";
import { listRules, ruleJson, ruleText } from "../../recall/rules.ts";
import { openDatabase, write } from "../../store/database.ts";
import { requireMemory } from "../../store/memories.ts";
import { command, currentSettings, type Flags, type Opened, PROJECT_OPTION, withStore } from "../context.ts";
import { speaker } from "../speaker.ts";
import { paint, print, printJson } from "../terminal.ts";

type Action = (opened: Opened, words: string[], flags: Flags & { global?: boolean }) => unknown;

function line(rule: Memory): string {
  const { said, scope } = ruleJson(rule);
  const { liftedBy } = readFields(rule, "rule");
  const notes = [
    scope === "user" && "all projects",
    said > 1 && `said in ${said} sessions`,
    rule.author && `from ${rule.author}`,
  ];
  const about = quote(notes.filter(Boolean).join(", "));
  const doubt = liftedBy?.quote ? `You later said "${quote(liftedBy.quote)}"` : "An agent says that it no longer holds";
  return [
    `#${rule.id} ${quote(ruleText(rule))}${about && paint("dim", ` (${about})`)}`,
    ...(liftedBy ? [`  ${doubt}. End it: \`mem retire ${rule.id}\`. Keep it: \`mem rules accept ${rule.id}\``] : []),
  ].join("\n");
}

const list: Action = ({ db, project }, _words, flags) => {
  const { active, proposed } = listRules(db, currentSettings(), project?.id);
  if (flags.json) return printJson({ rules: [...active, ...proposed].map(ruleJson) });
  print(active.map(line).join("\n") || 'There are no rules here yet. Add one: `mem rules add "Use pnpm, not npm"`');
  const advice = "and not told to agents. Take one with `mem rules accept ID`, or drop it with `mem retire ID`";
  if (proposed.length > 0) print(`\n${paint("bold", "Proposed")}, ${advice}:\n${proposed.map(line).join("\n")}`);
};

const add: Action = async ({ db, project, place }, words, flags) => {
  if (words.length === 0) throw new UsageError('give the rule, as in `mem rules add "Use pnpm, not npm"`');
  const scope = flags.global ? "user" : "project";
  const note: Note = { project, place, text: words.join(" "), by: speaker(), role: "rule", scope };
  print(await describeSaved(db, remember(db, note), note));
  wakeDrain();
};

const acceptAll: Action = ({ db }, ids, flags) => {
  if (speaker() === "agent") throw new MemError("only the user can accept a rule. Ask them to run this command");
  if (ids.length === 0) throw new UsageError("give the ids to accept. `mem rules` lists the proposals");
  const rules = ids.map((id) => requireMemory(db, id));
  for (const { id, role, supersededAt } of rules) {
    if (role !== "rule")
      throw new MemError(`#${id} is not a rule or a proposal. \`mem pin ${id}\` puts it in every briefing`);
    if (supersededAt !== null) throw new MemError(`#${id} is retired. \`mem restore ${id}\` brings it back`);
  }
  write(db, () => {
    for (const { id } of rules) {
      accept(db, id);
      if (flags.global) setScope(db, id, "user");
    }
  });
  for (const { id } of rules) print(`In force: ${line(requireMemory(db, id))}`);
  wakeDrain();
};

/** Rules for all projects are personal, and stay out of a file that the team shares. */
const writeFile: Action = ({ db, project, place }, [typed]) => {
  if (!typed && place.kind === "gone")
    throw new MemError(`the folder of ${place.name} is not on this machine. Name a file`);
  const rules = listRules(db, currentSettings(), project?.id).active.filter(({ scope }) => scope === "project");
  const path = typed ? resolve(expandPath(typed)) : usualRulesFile(place.root);
  writeRules(path, rules);
  print(`Wrote ${plural(rules.length, "rule")} to ${path}.`);
};

const ACTIONS = { list, add, accept: acceptAll, write: writeFile };

const run = (opened: Opened, action = "list", words: string[], flags: Flags): unknown =>
  ACTIONS[parseChoice("the action", action, ["list", "add", "accept", "write"])](opened, words, flags);

command("rules [action] [...words]", "List your rules and the proposed ones; add, accept or write them")
  .option(...PROJECT_OPTION)
  .option("--global", "With add or accept: the rule holds in all your projects")
  .option("--json", "List as JSON")
  .example('  $ mem rules add "Never push to main" --global')
  .example("  $ mem rules accept 21")
  .example("  $ mem rules write CLAUDE.md")
  .action(withStore(run, openDatabase));
