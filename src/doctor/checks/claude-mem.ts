import type { Check } from "../../core/check.ts";
import { readText } from "../../core/files.ts";
import { claudeHome, codexHome, home, hooksFile, windsurfHome } from "../../hosts/places.ts";
import { hasClaudePlugin } from "../../install/claude-plugin.ts";
import { currentInstalls } from "../../install/installs.ts";

const HOOK = /"command"\s*:\s*"(?:[^"\\]|\\.)*?(claude-mem|thedotmack)/;

/** For each host, the files that would name claude-mem, and how they would. */
const SIGNS: [host: string, file: () => string, sign: RegExp][] = [
  ["claude-code", () => claudeHome("settings.json"), /"claude-mem@[^"]*"\s*:\s*true/],
  ["claude-code", () => claudeHome("settings.json"), HOOK],
  ["codex", () => codexHome("config.toml"), /^\[plugins\."claude-mem@[^"]*"\]\s*enabled\s*=\s*true/m],
  ["codex", () => codexHome("hooks.json"), HOOK],
  ["cursor", hooksFile.cursor, HOOK],
  ["windsurf", () => windsurfHome("hooks.json"), HOOK],
  ["antigravity", () => home(".gemini/config/hooks.json"), HOOK],
];

export default function examine(): Check[] {
  const ours: string[] = [...currentInstalls().map(({ host }) => host), ...(hasClaudePlugin() ? ["claude-code"] : [])];
  const both = SIGNS.filter(([host, file, sign]) => ours.includes(host) && sign.test(readText(file()) ?? ""));
  if (both.length === 0) return [];
  const where = [...new Set(both.map(([host, file]) => `${host} (${file()})`))].join(", ");
  const detail = `claude-mem is hooked into ${where} too, so sessions are recorded and briefed twice.\nRun \`mem import claude-mem\`, then \`npx claude-mem uninstall\`.`;
  return [{ name: "claude-mem", status: "warn", detail }];
}
