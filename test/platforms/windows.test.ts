/** The Windows executable from install to uninstall, for a user whose name has a space and an accent. */
import { expect } from "bun:test";
import { appendFileSync, copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { testWith } from "../support/needs.ts";
import { scratch } from "../support/scratch.ts";
import { canRunWindows, windowsMachine } from "./wine.ts";

async function until(condition) {
  for (let tries = 0; !(await condition()); tries++) {
    if (tries > 150) throw new Error(`gave up waiting for ${condition}`);
    await Bun.sleep(200);
  }
}

testWith(canRunWindows, "Wine and MinGW")(
  "install, hooks, drain, search, repair, upgrade and uninstall",
  async () => {
    using machine = await windowsMachine();
    const { toWindows } = machine;
    const home = join(scratch(), "Zoë Lee");
    const [project, bin] = [join(home, "work/Notes"), join(home, ".local/bin")];
    mkdirSync(project, { recursive: true });
    const variables = {
      USERPROFILE: toWindows(home),
      APPDATA: toWindows(join(home, "AppData/Roaming")),
      LOCALAPPDATA: toWindows(join(home, "AppData/Local")),
      HF_ENDPOINT: "http://127.0.0.1:9",
    };
    async function run(command, payload) {
      const { code, output } = await machine.spawn(command, variables, project, JSON.stringify(payload)).finished;
      if (code !== 0) throw new Error(`${command} exited ${code}: ${output}`);
      return output;
    }
    const quoted = (path) => `"${toWindows(path)}"`;
    const mem = (args) => run(`${quoted(join(bin, "mem.exe"))} ${args}`);
    const hookCommand = (file, event) =>
      JSON.parse(readFileSync(join(home, file), "utf8")).hooks[event][0].hooks[0].command;

    await run(`${quoted(machine.executable)} install claude-code codex devin goose hermes --yes`);
    const settings = [
      "Roaming/devin/config.json",
      "Roaming/Block/goose/config/config.yaml",
      "Local/hermes/config.yaml",
    ];
    expect(settings.filter((file) => existsSync(join(home, "AppData", file)))).toEqual(settings);
    expect(hookCommand(".codex/hooks.json", "Stop")).toMatch(
      /^& '.*\/Zoë Lee\/\.local\/bin\/mem\.exe' hook codex Stop$/,
    );

    const hook = (event, payload) =>
      run(hookCommand(".claude/settings.json", event), { session_id: "one", cwd: toWindows(project), ...payload });
    await hook("UserPromptSubmit", { prompt: "Always use pnpm. Print the build tag" });
    const call = { tool_name: "Bash", tool_use_id: "t", tool_input: { command: "./build" } };
    await hook("PostToolUse", { ...call, tool_response: { stdout: "BUILD_TAG=a81f3" } });
    await hook("Stop", { last_assistant_message: "It is printed." });
    // Only the drain that the hook started can have done this.
    await until(async () => JSON.parse(await mem("stats --json")).pending === 0);
    expect(await mem("search BUILD_TAG")).toContain("a81f3");
    const asCursorSpellsIt = `/${toWindows(project).toLowerCase().replaceAll("\\", "/")}`;
    expect(await hook("SessionStart", { session_id: "two", cwd: asCursorSpellsIt })).toContain("Always use pnpm");
    expect(JSON.parse(await mem("projects --json"))).toHaveLength(1);

    await mem("drain");
    const database = join(home, ".mem/mem.db");
    await until(() => !existsSync(`${database}-wal`));
    writeFileSync(database, readFileSync(database).fill(0x58, 0, 100));
    expect(await mem("doctor --repair").catch(String)).toContain("Rebuilt the database");
    expect(await mem("search BUILD_TAG")).toContain("a81f3");

    // Two upgrades while a session still runs the first build.
    const session = machine.spawn(`${quoted(join(bin, "mem.exe"))} view --no-open`, variables, project);
    await until(() => session.output().includes("http://"));
    const next = join(home, "next.exe");
    copyFileSync(machine.executable, next);
    for (const _ of [1, 2]) {
      appendFileSync(next, "\0");
      expect(await run(`${quoted(next)} install --yes`)).toContain("executable");
    }
    expect(readdirSync(bin)).toHaveLength(2);
    await session.stop();
    await mem("drain");
    expect(readdirSync(bin)).toEqual(["mem.exe"]);

    await mem("uninstall --yes");
    expect([".claude", ".codex", "AppData"].filter((name) => existsSync(join(home, name)))).toEqual([]);
  },
  600_000,
);
