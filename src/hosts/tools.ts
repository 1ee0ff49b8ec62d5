import { join } from "node:path";
import type { Call } from "../core/event.ts";
import { isCredentialFile } from "../privacy/scrub/credential-files.ts";
import { isInList } from "../privacy/scrub/names.ts";
import type { Fields, Json } from "./loose.ts";
import { asFields, asList, asText, firstText, isFields, joinLines, optional, parseIfJson } from "./loose.ts";
import { type FileDiff, readAppliedChanges, readEditLines, readPatch, renderDiffs } from "./tool-edits.ts";
import { ask, plan, task } from "./tool-lists.ts";
import { outputText, readShellOutput, reportsFailure, toJson, unpackResult } from "./tool-output.ts";

/** A tool call as a host reports it. */
export interface RawCall {
  tool: string;
  input: unknown;
  /** A string, content blocks, or the tool's structured result. */
  output: unknown;
  failed: boolean | null;
  /** Where the host's shell was before the call, when that is not the event's folder. */
  cwd?: string;
}

/** A call with its arguments and its result as objects. A lone string argument, such as a patch, is `args.input`. */
export type ParsedCall = RawCall & { args: Fields; result: Fields };

/** What a reader makes of a call. `text` is the output to keep. */
export type Reading = Pick<Call, "action" | "input"> & Partial<Call> & { text?: string };

/** Gives undefined when the arguments do not fit the tool's name. The call is then stored as `other`. */
type Reader = (given: ParsedCall) => Reading | undefined;

/** The reader for each tool. Names are in lower case, without `_`, `-` and a final `v2`. */
const TOOLS: [Reader, string][] = [
  [run, " bash shell powershell exec execcommand shellcommand localshell container.exec usershell terminal execute "],
  [run, " runshellcommand runcommand runterminalcmd runterminalcommand runinterminal executecommand "],
  [poll, " writestdin "],
  [edit, " edit multiedit write notebookedit editnotebook replace writefile editfile create createfile applypatch "],
  [edit, " patch strreplace strreplacefile searchreplace writetofile replacefilecontent multireplacefilecontent "],
  [edit, " delete deletefile replaceinfile applydiff insertcontent searchandreplace replacestringinfile "],
  [read, " read readfile readmanyfiles view viewfile viewimage readmediafile notebookread viewfileoutline "],
  [viewOrEdit, " texteditor strreplaceeditor strreplacebasededittool "],
  [search, " grep rg glob find ls list tree listdir listdirectory grepsearch grepfiles searchfilecontent listfiles "],
  [search, " searchfiles findbyname filesearch globfilesearch codebasesearch semanticsearch ripgreprawsearch "],
  [search, " codesearch webfetch websearch googlewebsearch searchweb fetchurl readurlcontent webextract fetchwebpage "],
  [plan, " todowrite writetodos todo todolist settodolist updatetodo updatetodolist "],
  [plan, " updateplan exitplanmode createplan "],
  [task, " taskcreate taskupdate "],
  [ask, " askuserquestion askuser askquestion question ask clarify requestuserinput askfollowupquestion "],
  [delegate, " agent task subagent spawnagent delegate delegatetask sessionsspawn spawnsubagent "],
];

const PATH_KEYS = [
  ...["file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "target_notebook", "file"],
  ...["TargetFile", "AbsolutePath", "absolutePath", "targetFile", "relativeWorkspacePath"],
];
const QUERY_KEYS = [
  ...["pattern", "query", "url", "glob_pattern", "search_term"],
  ...["Query", "Pattern", "Url", "prompt", "regex"],
];
const FOLDER_KEYS = ["path", "dir_path", "target_directory", "DirectoryPath"];
const WORKDIR_KEYS = ["workdir", "cwd", "Cwd", "working_directory", "directory", "dir_path"];

const MAX_FILES = 1000;
const MAX_PATH_CHARS = 4096;
const ALL_PATHS_CHARS = 100_000;

/** What a refused call's result says, in Claude Code and in Codex. */
const REFUSAL =
  /^(?:Error: )?(?:The user doesn't want to (?:proceed|take this action)|User rejected tool use|Permission (?:to use|for this) [^\n]{0,2000}denied|Claude requested permissions? to|(?:exec command|patch) rejected by user)/;

const INTERRUPTION = /^(?:\[Request interrupted by user.*\]|Command aborted|aborted by user.*)$/m;

/** Any host's tool call in the neutral form. Images and other binary blocks are left out. */
export function toolCall(raw: RawCall): { call: Call; text: string } {
  const { tool } = raw;
  const input = parseIfJson(raw.input);
  // Hosts that call it Bash pass on what the command printed, which may be any JSON.
  const output = tool.toLowerCase() === "bash" ? raw.output : unpackResult(raw.output);
  const [args, result] = [isFields(input) ? input : { input }, asFields(output)];
  const reported = reportsFailure(result);
  const given = { ...raw, input, output, args, result, failed: reported || (raw.failed ?? reported) };

  const { text = "", files = [], ...reading } = findReader(tool)?.(given) ?? other(given);
  const { action, exitCode } = reading;
  const failed = exitCode === undefined ? given.failed : exitCode !== 0 || given.failed === true;
  const call: Call = { tool, files, failed, ...reading };
  // A refused call never ran, so it must not pass for a command that failed or a plan that was adopted.
  if (failed !== false && typeof output === "string" && REFUSAL.test(output)) {
    const wanted = { refused: action, input: action === "run" ? call.input : undefined };
    return { call: toStub(tool, wanted, true), text: "The call was not allowed." };
  }
  // Each file is looked up on disk to learn whether it is excluded, and nothing of a call is kept without that check.
  const hasLongPath = files.some((file) => file.length > MAX_PATH_CHARS);
  if (files.length > MAX_FILES || hasLongPath || files.join("").length > ALL_PATHS_CHARS) {
    const counted = { action, files: files.length };
    return { call: toStub(tool, counted, call.failed), text: "Its paths were too many or too long to keep." };
  }
  return { call, text: (failed && !text && action !== "run" ? readShellOutput(output, true).text : text).trimEnd() };
}

function toStub(tool: string, summary: object, failed: boolean | null): Call {
  return { tool, action: "other", input: toJson(summary), files: [], failed };
}

function findReader(tool: string): Reader | undefined {
  const find = (name: string): Reader | undefined => TOOLS.find(([, names]) => isInList(names, name))?.[0];
  const name = tool.toLowerCase();
  const simplify = (): string =>
    name.replace(/^(?:functions\.|developer__|todo__|collaboration|multi_agent_v\d)|[-_]|v2$/g, "");
  // The usual names are found without compiling a pattern, which a hook would pay for on every call.
  return find(name) ?? find(simplify());
}

/** A command line from a string or an argument list, without the shell that only carries it. */
function toCommandLine(command: unknown): string {
  if (!Array.isArray(command)) return asText(command);
  const words = command.map(asText);
  const isShell = /(?:^|[\\/])(?:(?:ba|z|da|fi|pw)?sh|cmd|powershell)(?:\.exe)?$/i.test(words[0] ?? "");
  if (isShell && /^(?:-l?c|-Command|\/c)$/i.test(words.at(-2) ?? "")) return words.at(-1) ?? "";
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

function run(given: ParsedCall): Reading | undefined {
  const { args, output, result, failed } = given;
  const command = args.command ?? args.cmd ?? args.CommandLine ?? args.command_line;
  const input = toCommandLine(command);
  if (!input) return undefined;
  const [program, argument] = asList(command);
  const patched = readPatchCommand(program === "apply_patch" ? `apply_patch\n${asText(argument)}` : input);
  if (patched) return describeEdit(patched, given);
  const { text, exitCode } = readShellOutput(output, failed);
  const purpose = optional(firstText(args, ["description", "explanation"]));
  const reading: Reading = { action: "run", input, text, purpose };
  const folder = (firstText(args, WORKDIR_KEYS) || given.cwd)?.replace(/^file:\/\//, "").slice(0, MAX_PATH_CHARS);
  if (folder) Object.assign(reading, { folder, unkept: { folder } });
  const unsandboxed = args.with_escalated_permissions || args.dangerouslyDisableSandbox;
  if (unsandboxed || args.sandbox_permissions === "require_escalated") reading.escalated = true;
  const background = result.backgroundTaskId || ((args.run_in_background || args.is_background) && !failed);
  const cutShort = result.interrupted === true || (failed !== false && INTERRUPTION.test(text.slice(-100)));
  // A command that has not run to its end has neither passed nor failed.
  return background || cutShort ? { ...reading, failed: null } : { ...reading, exitCode };
}

/** More output of a command that an earlier call started. */
function poll({ input, output, failed }: ParsedCall): Reading {
  const { text, exitCode } = readShellOutput(output, failed);
  return { action: "other", input: toJson(input), text, exitCode };
}

/** The files of a command that does nothing but feed a patch to `apply_patch`. */
function readPatchCommand(command: string): FileDiff[] | undefined {
  if (!command.includes("*** Begin Patch")) return undefined;
  const start = /^\s*(?:cd ["']?([^\n"'&]+?)["']? && )?apply_?patch\b[^\n]*\n\*\*\* Begin Patch/.exec(command);
  if (!start || !/\n\*\*\* End Patch(?:\s+\w+)?\s*$/.test(command)) return undefined;
  const resolve = (path: string): string => (start[1] && !path.startsWith("/") ? join(start[1], path) : path);
  return readPatch(command).map(({ path, lines }) => ({ path: resolve(path), lines }));
}

function edit(given: ParsedCall): Reading | undefined {
  const { args, result } = given;
  const path = firstText(args, PATH_KEYS);
  if (path) return describeEdit([{ path, lines: readEditLines(args, result) }], given);
  const patch = firstText(args, ["input", "command", "patch", "patchText"]);
  return describeEdit(patch ? readPatch(patch) : readAppliedChanges(asFields(args.changes)), given);
}

/** The result of an edit that worked only repeats the file, so it is not kept. */
function describeEdit(diffs: FileDiff[], { args, output, result, failed }: ParsedCall): Reading | undefined {
  if (diffs.length === 0) return undefined;
  const rejected = /^(?:apply_patch verification failed|patch rejected)/.test(asText(output));
  const exitCode = rejected ? 1 : readShellOutput(asText(output) || result.metadata ? output : "", failed).exitCode;
  const files = [...new Set(diffs.map(({ path }) => path))];
  const purpose = optional(firstText(args, ["instruction", "Description", "Instruction"]));
  return { action: "edit", input: renderDiffs(diffs), files, exitCode, purpose };
}

function read({ args, output, result }: ParsedCall): Reading {
  const files = [firstText(args, PATH_KEYS), ...asList(args.paths ?? args.include)].map(asText).filter(Boolean);
  const content = result.file ? asText(result.file.content) : outputText(output);
  return { action: "read", input: "", files, unkept: { content } };
}

function viewOrEdit(given: ParsedCall): Reading | undefined {
  return given.args.command === "view" ? read(given) : edit(given);
}

function search({ args, output, result }: ParsedCall): Reading | undefined {
  const folder = firstText(args, FOLDER_KEYS);
  const input = firstText(args, QUERY_KEYS) ?? (joinLines(asList(args.urls).map(asText)) || folder);
  if (!input) return undefined;
  // Claude Code's web search gives lists of links, and a summary.
  const formatLink = (link: Json): string => `${asText(link?.title)} ${asText(link?.url)}`.trim();
  const found = asList(result.results).flatMap((part) => asText(part) || asList(part?.content).map(formatLink));
  const text = joinLines(found) || outputText(output);
  return { action: "search", input, files: findCredentialFiles(args), text, unkept: { folder } };
}

function other({ input, args, output }: ParsedCall): Reading {
  return { action: "other", input: toJson(input), files: findCredentialFiles(args), text: outputText(output) };
}

/** A search or an MCP tool can show a file too. Naming it here is what keeps its content out of the journal. */
function findCredentialFiles(args: Fields): string[] {
  const named = [...PATH_KEYS, "paths", "glob", "include"].flatMap((key) => args[key]);
  return named.map((path) => asText(path).replaceAll("*", "")).filter((path) => path && isCredentialFile(path));
}

function delegate({ tool, args, output, result }: ParsedCall): Reading | undefined {
  const input = firstText(args, ["prompt", "message", "task", "goal", "instructions"]);
  if (!input) return undefined;
  const report = outputText(output).replace(/\nagentId: \w+ \(.*(?:\n<usage>[^<]*<\/usage>)?$/, "");
  const launched = /spawn/.test(tool) || /_(?:launched|spawned)$/.test(asText(result.status));
  const text = launched || report.startsWith("Async agent launched") ? "" : report;
  return { action: "delegate", input, text, purpose: optional(firstText(args, ["description", "task_name"])) };
}
