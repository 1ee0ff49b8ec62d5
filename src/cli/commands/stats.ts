import type { CAC } from "cac";
import { spooledFiles } from "../../capture/spool.ts";
import { grouped, plural } from "../../core/text.ts";
import { chargedToday, type Stats, statsOf, type Usage } from "../../observe/model/usage.ts";
import { type ProjectFlags, scopeOf } from "../../projects/typed.ts";
import { openForReading } from "../../store/database.ts";
import { currentSettings, PROJECT_OPTION } from "../context.ts";
import { print, printJson, table } from "../terminal.ts";

const SHOWN_DAYS = 14;
const USAGE_HEAD = ["Model calls", "Tokens in", "Tokens out", "Tokens injected"];

function usageCells({ modelCalls, inputTokens, outputTokens, injectedTokens }: Usage): string[] {
  return [modelCalls, inputTokens, outputTokens, injectedTokens].map(grouped);
}

function tables({ days, projects }: Stats): string[] {
  const recent = [...new Set(days.map(({ day }) => day))].slice(-SHOWN_DAYS);
  const byProject = projects.map((row) => [
    row.project,
    grouped(row.events),
    grouped(row.memories),
    ...usageCells(row),
  ]);
  const byDay = days.filter(({ day }) => recent.includes(day)).map((row) => [row.day, row.project, ...usageCells(row)]);
  return [
    byProject.length > 0 ? table([["Project", "Events", "Memories", ...USAGE_HEAD], ...byProject]) : "",
    byDay.length > 0 ? table([["Day", "Project", ...USAGE_HEAD], ...byDay]) : "",
    byDay.length < days.length ? "For earlier days: mem stats --json" : "",
  ].filter(Boolean);
}

export default function register(cli: CAC): void {
  cli
    .command("stats", "Count events, memories, model calls and tokens, by project and by day")
    .option(PROJECT_OPTION[0], "Count only this project")
    .option("--all-projects", "Count every project, which is the default")
    .option("--json", "Print JSON")
    .example("  $ mem stats")
    .action((flags: ProjectFlags & { json?: boolean }) => {
      const { provider, dailyTokenBudget } = currentSettings();
      using db = openForReading();
      const stats = statsOf(db, flags.project === undefined ? undefined : (scopeOf(db, flags).project?.id ?? 0));
      // What is in the spool has no project yet.
      stats.pending += spooledFiles().length;
      const budget = { dailyTokens: dailyTokenBudget, usedToday: chargedToday(db) };
      if (flags.json) return printJson({ ...stats, provider, budget });
      const totals = [
        `${plural(stats.events, "event")} (${grouped(stats.pending)} pending), ${plural(stats.memories, "memory", "memories")}`,
        `${plural(stats.modelCalls, "model call")}: ${grouped(stats.inputTokens)} tokens in and ${grouped(stats.outputTokens)} out, as the provider reported them`,
        `${plural(stats.injectedTokens, "token")} injected, estimated at four bytes each`,
        provider === "builtin"
          ? "Observer: builtin, which uses no model"
          : `Observer: ${provider}, at ${grouped(budget.usedToday)} of today's ${grouped(budget.dailyTokens)} tokens`,
      ];
      print([totals.join("\n"), ...tables(stats)].join("\n\n"));
    });
}
