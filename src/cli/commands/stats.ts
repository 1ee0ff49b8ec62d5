import { spooledFiles } from "../../capture/spool.ts";
import { quote, quoteStart, section } from "../../core/frame.ts";
import { formatCount, plural } from "../../core/text.ts";
import { DAY_MS, formatDay } from "../../core/time.ts";
import { type Benefit, countBenefit, countStats, type Stats, type Usage } from "../../history/stats.ts";
import { chargedToday } from "../../observe/model/usage.ts";
import { command, currentSettings } from "../context.ts";
import { table } from "../terminal.ts";

const SHOWN_DAYS = 14;
const USAGE_HEAD = ["Model calls", "Tokens in", "Tokens out", "Tokens injected"];

function toCells({ modelCalls, inputTokens, outputTokens, injectedTokens }: Usage, before: number[] = []): string[] {
  return [...before, modelCalls, inputTokens, outputTokens, injectedTokens].map(formatCount);
}

function formatTables({ days, projects }: Stats): string[] {
  const recent = [...new Set(days.map(({ day }) => day))].slice(-SHOWN_DAYS);
  const byProject = projects.map((row) => [row.project, ...toCells(row, [row.events, row.memories])]);
  const byDay = days.filter(({ day }) => recent.includes(day)).map((row) => [row.day, row.project, ...toCells(row)]);
  return [
    byProject.length > 0 ? table([["Project", "Events", "Memories", ...USAGE_HEAD], ...byProject]) : "",
    byDay.length > 0 ? table([["Day", "Project", ...USAGE_HEAD], ...byDay]) : "",
    byDay.length < days.length ? "For earlier days: mem stats --json" : "",
  ].filter(Boolean);
}

function describeBenefit(benefit: Benefit, since: number): string[] {
  const { injections, sessions, told, opened, used, fixesRecalled, fixesApplied, recurringErrors } = benefit;
  const errors = recurringErrors.map(
    ({ sessions, project, last, error }) =>
      `- ${sessions} sessions of ${quote(project)}, last on ${formatDay(last)}: ${quoteStart(error, 160)}`,
  );
  return [
    ...section(`What came of it since ${formatDay(since)}, as far as it was observed`, [
      `- ${plural(told, "memory", "memories")} told, in ${plural(injections, "injection")} to ${plural(sessions, "session")} (\`mem log\` lists them)`,
      told > 0 &&
        `- ${formatCount(opened)} then opened by an agent, and ${formatCount(used)} used in a command or an edit`,
      `- ${plural(fixesRecalled, "known error")} came back, and the recalled fix was applied to ${formatCount(fixesApplied)}`,
    ]),
    ...section("Errors that keep recurring", errors),
  ];
}

command("stats", "Count what memory costs, what agents did with it, and the errors that recur")
  .option("--project <name>", "Count only this project")
  .flag("--all-projects", "Count every project, which is the default")
  .overridable("--since <date>", "Count what agents did, and errors, from this date on (default: 30d)")
  .flag("--json", "Print JSON")
  .example("mem stats")
  .withStore("read", ({ db, filter, flags }) => {
    const { provider, dailyTokenBudget } = currentSettings();
    const projectId = flags.project ? filter.projectId : undefined;
    const since = filter.since ?? Date.now() - 30 * DAY_MS;
    const [stats, benefit] = [countStats(db, projectId), countBenefit(db, projectId, since)];
    // Spooled events have no project yet, so they are counted whichever project was chosen.
    stats.pending += spooledFiles().length;
    const budget = { dailyTokens: dailyTokenBudget, usedToday: chargedToday(db) };
    if (flags.json) return { ...stats, provider, budget, benefit };
    const totals = [
      `${plural(stats.events, "event")} (${formatCount(stats.pending)} pending), ${plural(stats.memories, "memory", "memories")}`,
      `${plural(stats.modelCalls, "model call")}: ${formatCount(stats.inputTokens)} tokens in and ${formatCount(stats.outputTokens)} out, as the provider reported them`,
      `${plural(stats.injectedTokens, "token")} injected, estimated at four bytes each`,
      provider === "builtin"
        ? "Observer: builtin, which uses no model"
        : `Observer: ${provider}, at ${formatCount(budget.usedToday)} of today's ${formatCount(budget.dailyTokens)} tokens`,
    ];
    return [totals.join("\n"), ...describeBenefit(benefit, since), ...formatTables(stats)].join("\n\n");
  });
