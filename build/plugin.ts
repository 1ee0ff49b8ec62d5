/** Writes the Claude Code plugin's files from the installer's own hooks. A test fails when they drift. */
import { join } from "node:path";
import { description, license, name, version } from "../package.json";
import { makeParts } from "../src/install/setups.ts";
import { ROOT } from "./compile.ts";

// biome-ignore lint/suspicious/noTemplateCurlyInString: Claude Code fills it in.
const LAUNCH = "${CLAUDE_PLUGIN_ROOT}/hooks/launch";
const STAND_IN = "EXECUTABLE";

function hooks(): object {
  const parts = makeParts({ host: "claude-code", executable: STAND_IN });
  const entries = parts.flatMap((part) => (part.role === "hooks" && "entries" in part ? part.entries : []));
  const text = JSON.stringify(Object.fromEntries(entries.map(({ path, value }) => [path.at(-1), [value]])));
  return { hooks: JSON.parse(text.replaceAll(STAND_IN, `\\"${LAUNCH}\\"`)) };
}

export function pluginFiles(): Record<string, object> {
  const author = { name: "The mem authors" };
  const mcpServers = { mem: { command: LAUNCH, args: ["mcp"] } };
  return {
    ".claude-plugin/plugin.json": { name, version, description, author, license, skills: "./hooks/skills", mcpServers },
    ".claude-plugin/marketplace.json": {
      name,
      description,
      owner: author,
      plugins: [{ name, description, source: "./" }],
    },
    "hooks/hooks.json": hooks(),
  };
}

if (import.meta.main) {
  for (const [path, value] of Object.entries(pluginFiles()))
    await Bun.write(join(ROOT, path), `${JSON.stringify(value, null, 2)}\n`);
}
