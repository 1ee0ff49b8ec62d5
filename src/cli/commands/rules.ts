import { MemError, UsageError } from "../../core/errors.ts";
import { expandPath } from "../../core/files.ts";
import { quote } from "../../core/frame.ts";
import { type Memory, readFields } from "../../core/memory.ts";
import { plural } from "../../core/text.ts";
import { parseChoice } from "../../core/typed.ts";
import { accept, changeEach } from "../../curate/acts.ts";
import { saveNote } from "../../curate/remember.ts";
import { usualRulesFile, writeRules } from "../../curate/rules-file.ts";
import { listRules, ruleJson, ruleText } from "../../recall/rules.ts";
import { type Context, command, currentSettings, PROJECT, whoRuns } from "../context.ts";
import { paint, print, printJson } from "../terminal.ts";

type Action = (context: Context<{ global?: boolean; json?: boolean }>, words: string[]) => void | Promise<void>;

function formatRule(rule: Memory): string {
  const { id, said, scope } = ruleJson(rule);
  const reach = scope === "user" && "all projects";
  const notes = [reach, said > 1 && `said in ${said} sessions`, rule.author && `from ${rule.author}`];
  const about = quote(notes.filter(Boolean).join(", "));
  const line = `#${id} ${quote(ruleText(rule))}${about && paint("dim", ` (${about})`)}`;
  const { liftedBy } = readFields(rule, "rule");
  if (!liftedBy) return line;
  const doubt = liftedBy.quote ? `You later said "${quote(liftedBy.quote)}"` : "An agent says that it no longer holds";
  return `${line}\n  ${doubt}. End it: \`mem retire ${id}\`. Keep it: \`mem rules accept ${id}\``;
}

const list: Action = ({ db, project, flags }) => {
  const { active, proposed } = listRules(db, currentSettings(), project?.id);
  if (flags.json) return printJson({ rules: [...active, ...proposed].map(ruleJson) });
  const [inForce, proposals] = [active, proposed].map((rules) => rules.map(formatRule).join("\n"));
  print(inForce || 'There are no rules here yet. Add one: `mem rules add "Use pnpm, not npm"`');
  const advice = "and not told to agents. Take one with `mem rules accept ID`, or drop it with `mem retire ID`";
  if (proposals) print(`\n${paint("bold", "Proposed")}, ${advice}:\n${proposals}`);
};

const add: Action = async ({ db, project, place, flags }, words) => {
  if (words.length === 0) throw new UsageError('give the rule, as in `mem rules add "Use pnpm, not npm"`');
  const scope = flags.global ? "user" : "project";
  const { message } = await saveNote(db, { project, place, text: words.join(" "), by: whoRuns(), role: "rule", scope });
  print(message);
};

const acceptAll: Action = ({ db, flags }, ids) => {
  if (whoRuns() === "agent") throw new MemError("only the user can accept a rule. Ask them to run this command");
  if (ids.length === 0) throw new UsageError("give the ids to accept. `mem rules` lists the proposals");
  const rules = changeEach(db, ids, ({ id, role, supersededAt }) => {
    if (role !== "rule")
      throw new MemError(`#${id} is not a rule or a proposal. \`mem pin ${id}\` puts it in every briefing`);
    if (supersededAt !== null) throw new MemError(`#${id} is retired. \`mem restore ${id}\` brings it back`);
    accept(db, id, flags.global ? "user" : undefined);
  });
  for (const rule of rules) print(`In force: ${formatRule(rule)}`);
};

/** Rules for all projects are personal, and stay out of a file that the team shares. */
const write: Action = ({ db, project, place }, [typed]) => {
  if (!typed && place.kind === "gone")
    throw new MemError(`the folder of ${place.name} is not on this machine. Name a file`);
  const rules = listRules(db, currentSettings(), project?.id).active.filter(({ scope }) => scope === "project");
  const path = typed ? expandPath(typed) : usualRulesFile(place.root);
  writeRules(path, rules);
  print(`Wrote ${plural(rules.length, "rule")} to ${path}.`);
};

const ACTIONS = { list, add, accept: acceptAll, write };

command("rules [action] [...words]", "List your rules and the proposed ones; add, accept or write them")
  .option(...PROJECT)
  .flag("--global", "With add or accept: the rule holds in all your projects")
  .flag("--json", "List as JSON")
  .example('mem rules add "Never push to main" --global', "mem rules accept 21", "mem rules write CLAUDE.md")
  .withStore("read", (context, action: string = "list", words: string[]) =>
    ACTIONS[parseChoice("the action", action, ["list", "add", "accept", "write"])](context, words),
  );
