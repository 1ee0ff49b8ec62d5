import { wakeDrain } from "../../capture/wake.ts";
import { MemError, UsageError } from "../../core/errors.ts";
import { quote, quoteStart } from "../../core/frame.ts";
import { clip, plural } from "../../core/text.ts";
import { formatDay } from "../../core/time.ts";
import { parseDate } from "../../core/typed.ts";
import { forgetNow, purgeWal } from "../../curate/forget/forget.ts";
import { findQuoting, type Plan, planForget, type Selection } from "../../curate/forget/plan.ts";
import { requireScope } from "../../projects/typed.ts";
import { type Db, openDatabase } from "../../store/database.ts";
import { memoriesById, requireMemory } from "../../store/memories.ts";
import { listRemotes } from "../../store/outbox.ts";
import { findSessionsByPrefix } from "../../store/sessions.ts";
import { command, currentSettings, drainInForeground } from "../context.ts";
import { inform, print, requireConsent, table } from "../terminal.ts";

const PREVIEW_ROWS = 15;

type Flags = { project?: string; session?: string; match?: string; before?: string; allProjects?: boolean };

function findSessionIds(db: Db, typed: string): number[] {
  const sessions = findSessionsByPrefix(db, typed);
  const refs = new Set(sessions.map(({ ref }) => ref));
  if (refs.size === 0) throw new MemError(`there is no session "${typed}"`);
  if (refs.size > 1) throw new MemError(`${refs.size} sessions start with "${typed}"`);
  return sessions.map(({ id }) => id);
}

function readSelection(db: Db, ids: string[], flags: Flags): Selection {
  const { project, session, match, before, allProjects } = flags;
  const filtered = [session, match, before].some((flag) => flag !== undefined);
  if (ids.length > 0 && filtered) throw new UsageError("give ids, or --session, --match and --before, but not both");
  if (ids.length > 0) return { ids: ids.map((id) => requireMemory(db, id).id) };
  if (!filtered && project === undefined)
    throw new UsageError("say what to forget: ids, --session, --project, --match or --before");
  if (match?.trim() === "") throw new UsageError("--match needs some text");
  if (session?.trim() === "") throw new UsageError("--session needs a session's id, or the start of it");
  if (allProjects && project !== undefined) throw new UsageError("give --project or --all-projects, not both");
  const everywhere = allProjects || (session !== undefined && project === undefined);
  return {
    projectId: everywhere ? undefined : (requireScope(db, flags).project?.id ?? 0),
    sessionIds: session === undefined ? undefined : findSessionIds(db, session),
    text: match,
    before: before === undefined ? undefined : parseDate(before, "start"),
  };
}

function preview(db: Db, plan: Plan): string {
  const rows = memoriesById(db, plan.memories.slice(-PREVIEW_ROWS)).map(({ id, time, kind, title, text }) => {
    const wording = quoteStart(kind === "passage" ? text : title, 100);
    return [`#${id}`, formatDay(time), kind, wording];
  });
  const more = plan.memories.length - rows.length;
  return table(rows) + (more > 0 ? `\n… and ${plural(more, "older memory", "older memories")}` : "");
}

function describeAmount({ memories, events, branches }: Plan): string {
  const parts = [
    memories.length > 0 && plural(memories.length, "memory", "memories"),
    events.length > 0 && plural(events.length, "event"),
    ...branches.map((branch) => `the branch name ${quote(branch)}`),
  ];
  return parts.filter(Boolean).join(" and ");
}

command("forget [...ids]", "Delete memories for good, and their words from the events they came from")
  .option("--session <id>", "A whole session, by its host's id or the start of it")
  .option("--project <name>", "A whole project, or where to look for --match and --before")
  .option("--match <text>", "All that holds this text, in any letter case")
  .option("--before <date>", "All from before a date, or older than an age such as 90d")
  .flag("--all-projects", "Apply --match and --before to every project")
  .flag("--dry-run", "Only show what would go")
  .flag("-y, --yes", "Do not ask")
  .example("mem forget 42 43", 'mem forget --match "acme-merger" --all-projects')
  .action(async (flags, ids: string[]) => {
    using db = openDatabase();
    // Drain first, so that the plan covers events that are still spooled or not yet distilled.
    await drainInForeground(db, currentSettings());
    const plan = planForget(db, readSelection(db, ids, flags));
    const amount = describeAmount(plan);
    if (!amount) {
      // An earlier run may have been killed after its commit, with the forgotten text still in the WAL.
      purgeWal(db);
      return "Nothing matches.";
    }
    if (plan.memories.length > 0) print(preview(db, plan));
    const quoting = findQuoting(db, plan).map(({ id }) => `#${id}`);
    const advice = "Name those too, or use --match, to remove them there.";
    if (quoting.length > 0) inform(`The same words stay in ${clip(quoting.join(", "), 200)}. ${advice}`);
    if (flags.dryRun) return `This would forget ${amount}.`;
    if (!flags.yes) await requireConsent(`Forget ${amount} for good?`, "nothing was forgotten", `forget ${amount}`);
    await forgetNow(db, plan);
    print(`Forgot ${amount}.`);
    if (listRemotes(db).length > 0)
      inform("What was synced stays in the remote's git history until `mem sync purge` has run on each device.");
    wakeDrain();
  });
