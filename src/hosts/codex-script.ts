/** Codex's `exec` tool takes JavaScript that calls the other tools. The script is only read, never run. */
import { attempt } from "../core/errors.ts";
import { asList, asText, parseIfJson } from "./loose.ts";
import type { RawCall } from "./tools.ts";

const MAX_SCRIPT_CHARS = 1_000_000;
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"?|'[^'\\]*(?:\\.[^'\\]*)*'?|`[^`\\]*(?:\\.[^`\\]*)*`?/;
const TOKEN = new RegExp(`${STRING.source}|//[^\\n]*|tools\\.\\w+\\(|[\\w$]+|\\S`, "gs");
const HEADER = /^Script (?:completed|(failed|terminated)|running with cell ID (\w+))\nWall time.*\nOutput:\n?/;

export interface ScriptOutput {
  /** What each `text(…)` of the script printed. */
  printed: string[];
  failed: boolean;
  /** Set while the script is still running. The model passes this id to the `wait` tool to get the rest. */
  cell?: string;
}

export function readScriptOutput(output: unknown): ScriptOutput {
  const [first = asText(output), ...rest] = asList(output).map((part) => asText(part?.text));
  const [header = "", failed, cell] = HEADER.exec(first) ?? [];
  return { printed: first === header ? rest : [first.slice(header.length), ...rest], failed: Boolean(failed), cell };
}

/** Rewrites a string literal as JSON5. A template with `${…}` is not converted, so that parsing it fails. */
function toJson5(token: string): string {
  if (token[0] !== "`" || /(?<!\\)\$\{/.test(token)) return token.replaceAll("\n", "\\n");
  return `"${token.slice(1, -1).replace(/\\.|["\n]/gs, (char) => ({ '"': '\\"', "\n": "\\n" })[char] ?? char)}"`;
}

/** The calls of a script, in order. `input` is undefined for arguments that the script computes. */
export function findScriptCalls(script: string): { tool: string; input: unknown }[] {
  const tokens = (script.slice(0, MAX_SCRIPT_CHARS).match(TOKEN) ?? []).filter((token) => !token.startsWith("//"));
  const constants = new Map<string, string>();
  const calls: { tool: string; source: string }[] = [];
  let depth = 0;
  for (const [at, token] of tokens.entries()) {
    const [name = "", equals, next = ""] = [tokens[at - 2], tokens[at - 1], tokens[at + 1]];
    const call = calls.at(-1);
    if (call && depth > 0) {
      depth += Number(token.endsWith("(")) - Number(token === ")");
      if (depth > 0) call.source += toJson5((next !== ":" && constants.get(token)) || token);
    } else if (token.startsWith("tools.")) {
      calls.push({ tool: token.slice("tools.".length, -1), source: "" });
      depth = 1;
    } else if (equals === "=" && /^["'`]/.test(token) && /^[;\w]/.test(next)) constants.set(name, token);
    if (call && call.source.length > MAX_SCRIPT_CHARS) break;
  }
  return calls.map(({ tool, source }) => ({ tool, input: attempt(() => Bun.JSON5.parse(source || "{}")) }));
}

/** Pairs each call with its output. Undefined if the script failed, or its calls or outputs cannot be worked out. */
export function readScript(script: string, { printed, failed }: ScriptOutput): RawCall[] | undefined {
  const calls = findScriptCalls(script);
  const outputs = calls.length === 1 ? [printed.join("\n")] : printed;
  const isReadable = calls.length > 0 && calls.every(({ input }) => input !== undefined);
  if (failed || !isReadable || outputs.length !== calls.length) return undefined;
  return calls.map((call, at) => {
    const result = parseIfJson(outputs[at]);
    return { ...call, output: result?.wall_time_seconds === undefined ? outputs[at] : result, failed: null };
  });
}
