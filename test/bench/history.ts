/** The commands that carry work on, against the floor, on the usual store. */
import { MEM } from "../support/sandbox.ts";
import { markdownTable, race, verdict } from "./measure.ts";
import { STORE_MEMORIES, storeSandbox } from "./stores.ts";

const FLOORS = { statusline: 3, other: 10 };

export default async function () {
  const box = await storeSandbox(STORE_MEMORIES.usual);
  const [{ id }] = (await box.json(["sessions"])).sessions;
  const [{ file }] = box.sql(`SELECT files ->> 0 AS file FROM memories WHERE type = 'edit' AND file NOT LIKE '/%'
    AND project_id = (SELECT id FROM projects WHERE name = 'shop') GROUP BY file ORDER BY count(*) DESC`);
  const commands = ["statusline", "sessions", "sessions push", `show ${id}`, `handoff ${id}`, `why ${file}`, "todos"]
    .concat(["recap --since 7d", "log", "stats", "topics", "skill", ""])
    .map((line) => [line, { cmd: [MEM, ...line.split(" ").filter(Boolean)], cwd: box.cwd, env: box.env }]);
  const [floor, ...results] = await race(Object.fromEntries(commands), 9, 1);
  const rows = results.map(({ name, median, cpu, ratio }) => {
    const most = FLOORS[name] ?? FLOORS.other;
    return [
      `\`mem ${name}\``,
      median.toFixed(1),
      ratio.toFixed(1),
      (cpu / floor.cpu).toFixed(1),
      verdict(`${most}x`, ratio <= most),
    ];
  });
  return markdownTable(["Command", "Median ms", "Floors", "Floors of CPU", "Target"], rows);
}
