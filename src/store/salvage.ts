import type { Db } from "./database.ts";

export function integrityProblems(db: Db): string[] {
  const lines = db.query("PRAGMA quick_check(3)").values().flat().map(String);
  return lines.filter((line) => line !== "ok").map((line) => line.replace(/^\*.*\n/, "").split("\n")[0] ?? line);
}
