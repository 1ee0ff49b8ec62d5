/** A tool's result as text, without the wrapping that its host adds. Nothing is cut for length. */
import { asFields, asText, type Fields, isFields, joinLines, parseIfJson } from "./loose.ts";
import { regexForTags, textFrom, withoutBlocks } from "./markup.ts";

/** Deeper values are left out. Real arguments and results nest less than ten deep. */
const MAX_DEPTH = 32;

const BINARY_TYPE = /^(?:(?:input_|output_)?(?:image|audio|video)(?:_url)?|base64|pdf|document)$/;

/** Keys under which hosts put a result's text. */
const TEXT_KEYS = ["llmContent", "textResultForLlm", "content", "output", "text", "result", "results", "filenames"];

function isBinary(fields: Fields): boolean {
  const data = fields.data ?? fields.source ?? fields.image_url ?? fields.file;
  if (data !== undefined && BINARY_TYPE.test(asText(fields.type))) return true;
  return fields.inlineData !== undefined || (typeof fields.blob === "string" && fields.uri !== undefined);
}

function withoutBinary(value: unknown, depth: number): unknown {
  if (typeof value === "string") return /^data:[\w/+.-]+;base64,[\w+/=]*$/.test(value) ? undefined : value;
  if (typeof value !== "object" || value === null) return value;
  if (depth >= MAX_DEPTH) return "…";
  const clean = (item: unknown): unknown => withoutBinary(item, depth + 1);
  if (Array.isArray(value)) return value.map(clean).filter((item) => item !== undefined);
  if (isBinary(asFields(value))) return undefined;
  const entries = Object.entries(value).filter(([key]) => !key.startsWith("originalFile"));
  return Object.fromEntries(entries.map(([key, item]) => [key, clean(item)]));
}

/** JSON keeps each key beside its value, as the scrubber needs. Drops binary data and copies of edited files. */
export function toJson(value: unknown): string {
  return JSON.stringify(withoutBinary(value ?? undefined, 0)) ?? "";
}

function extractText(value: unknown, depth: number): string {
  if (typeof value === "string") return value;
  if (depth >= MAX_DEPTH) return "";
  if (Array.isArray(value)) return joinLines(value.map((item) => extractText(item, depth + 1)));
  if (!isFields(value) || isBinary(value)) return toJson(value);
  if (value.type === "tool_reference") return asText(value.tool_name);
  if (value.type === "resource") return extractText(value.resource, depth + 1);
  const error = asText(value.error) || asText(value.error?.message);
  if (typeof value.stdout === "string" || typeof value.stderr === "string")
    return joinLines([value.isImage ? "" : asText(value.stdout), asText(value.stderr), error]);
  // A nested object that is not a content block is data, so all of its fields are kept.
  if (depth > 0 && value.type === undefined && value.uri === undefined && Object.keys(value).length > 1)
    return toJson(value);
  const key = TEXT_KEYS.find((name) => typeof value[name] === "string" || Array.isArray(value[name]));
  if (key === undefined) return error || (Object.keys(value).length > 0 ? toJson(value) : "");
  const text = extractText(value[key], depth + 1) || toJson(value.structuredContent);
  return text.includes(error) ? text : joinLines([text, error]);
}

export function extractOutput(output: unknown): string {
  const text = extractText(output, 0);
  if (!["<system-reminder", "tool_use_error>", "untrusted_context>"].some((tag) => text.includes(tag)))
    return text.trimEnd();
  const wrapper = /<\/?(?:tool_use_error|untrusted_context)>\n?/g;
  return withoutBlocks(text, regexForTags("system-reminder")).replace(wrapper, "").trimEnd();
}

/** Whether a structured result says that the call failed. Null when it says neither. */
export function reportsFailure(result: Fields): boolean | null {
  if (result.isError === true || result.success === false) return true;
  if (["failure", "denied", "rejected"].includes(asText(result.resultType))) return true;
  if (asText(result.error) || asText(result.error?.message)) return true;
  return result.success === true ? false : null;
}

export interface ShellOutput {
  text: string;
  exitCode?: number;
  /** Codex's id for a command that is still running. */
  process?: string;
}

const CODEX_HEADER =
  /^(?:Chunk ID: \w+\n|Exit code: (-?\d+)\n)?Wall time:? [\d.]+ seconds\n(?:Process (?:exited with code (-?\d+)|running with session ID (\d+))\n)?(?:(?:Original token count|Total output lines): \d+\n)?Output:(?:\n|$)/;

const GEMINI_FOOTER = /^(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): /;

function findExitCode({ exit_code, exitCode, metadata, details }: Fields): number | undefined {
  const codes: unknown[] = [exit_code, exitCode, metadata?.exit_code, metadata?.exit, details?.exitCode];
  return codes.find((code): code is number => Number.isInteger(code));
}

/** Parses a result that the host wrote as a JSON string. JSON with no exit code is a command's output, and stays. */
export function unpackResult(output: unknown): unknown {
  const result = asFields(parseIfJson(output));
  return findExitCode(result) !== undefined && (result.output ?? result.stdout) !== undefined ? result : output;
}

/** Takes off Codex's header, which may repeat the command. The rest is not trimmed, since more output may follow. */
export function readCodexOutput(text: string): ShellOutput | undefined {
  const start = text.startsWith("Command: ") ? text.indexOf("\nChunk ID: ") + 1 : 0;
  const header = CODEX_HEADER.exec(text.slice(start, start + 400));
  if (!header) return undefined;
  const [whole, olderCode, code = olderCode, process] = header;
  return { text: textFrom(text, start + whole.length), exitCode: code ? Number(code) : undefined, process };
}

/** Gemini and Qwen put `Output:` before a command's output, and lines such as `Exit Code: 1` after it. */
function readGeminiOutput(text: string): ShellOutput | undefined {
  const lines = text.split("\n");
  const footer = lines.splice(lines.findLastIndex((line) => !GEMINI_FOOTER.test(line)) + 1);
  const label = /^(?:Output|Stdout): (?:\(empty\)$)?/m.exec(lines.join("\n"));
  if (!label) return undefined;
  const errors = footer.filter((line) => line.startsWith("Error: ") && line !== "Error: (none)");
  const code = /^Exit Code: (-?\d+)/m.exec(footer.join("\n"))?.[1];
  const output = joinLines([textFrom(label.input, label.index + label[0].length), ...errors]);
  // Gemini leaves the code out when it is zero.
  const succeeded = footer.every((line) => /^(?:Process|Background)/.test(line));
  return { text: output, exitCode: code || succeeded ? Number(code ?? 0) : undefined };
}

/** Claude Code, Pi and Copilot give the exit code in the first or last line of the output. */
function readExitLine(text: string, failed: boolean | null): ShellOutput {
  const lastLine = text.slice(text.lastIndexOf("\n") + 1);
  const first = failed ? /^(?:Error: )?Exit code:? (-?\d+)(?:\n|$)/.exec(text) : null;
  if (first) return { text: text.slice(first[0].length), exitCode: Number(first[1]) };
  const last =
    (failed === false ? null : /^Command (?:exited with code|failed with exit code:?) (-?\d+)\.?$/.exec(lastLine)) ??
    /^<(?:exited|shellId: \S+ completed) with exit code (-?\d+)>$/.exec(lastLine);
  return last ? { text: text.slice(0, -lastLine.length), exitCode: Number(last[1]) } : { text };
}

export function readShellOutput(output: unknown, failed: boolean | null): ShellOutput {
  const text = extractOutput(output);
  const { stdout, llmContent } = asFields(output);
  const exitCode = findExitCode(asFields(output));
  if (exitCode !== undefined || stdout !== undefined) return { text, exitCode };
  const labelled = /^(?:Command|Output): /.test(text) && (llmContent || text.includes("\nProcess Group PGID: "));
  return readCodexOutput(text) || (labelled && readGeminiOutput(text)) || readExitLine(text, failed);
}
