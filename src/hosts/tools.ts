import { join } from "node:path";
import type { Call } from "../core/event.ts";
import { isCredentialFile } from "../privacy/scrub/credential-files.ts";
import { isInList } from "../privacy/scrub/names.ts";
import { asFields, asList, asText, type Fields, isFields, joinLines, pick, unpacked } from "./loose.ts";
import { changeDiffs, editLines, type FileDiff, patchDiffs, renderDiffs } from "./tool-edits.ts";
import { planText, questionsAndAnswers, taskText } from "./tool-lists.ts";
import { outputText, reportsFailure, shellOutput, toJson, unpackedResult, webResults } from "./tool-output.ts";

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

/** A call with its arguments as an object. A lone string, such as a patch, is under `input`. */
interface ParsedCall extends RawCall {
  args: Fields;
  result: Fields;
}

type Reading = Pick<Call, "action" | "input"> & Partial<Call> & { text: string };

/** Gives nothing when the arguments are not those that the name suggests; the call is then `other`. */
type Reader = (given: ParsedCall) => Reading | undefined;

/** Tool names in lower case, without `_` and `-`. */
const TOOLS: [Reader, string][] = [
  [run, " bash shell powershell exec execcommand shellcommand localshell container.exec usershell terminal execute "],
  [run, " runshellcommand runcommand runterminalcmd runterminalcommand runinterminal executecommand "],
  [run, " runterminalcommandv2 "],
  [poll, " writestdin "],
  [edit, " edit multiedit write notebookedit editnotebook replace writefile editfile create createfile applypatch "],
  [edit, " patch strreplace strreplacefile searchreplace writetofile replacefilecontent multireplacefilecontent "],
  [edit, " delete deletefile editfilev2 replaceinfile applydiff insertcontent searchandreplace replacestringinfile "],
  [read, " read readfile readmanyfiles view viewfile viewimage readmediafile notebookread viewfileoutline readfilev2 "],
  [editor, " texteditor strreplaceeditor strreplacebasededittool "],
  [search, " grep rg glob find ls list tree listdir listdirectory grepsearch grepfiles searchfilecontent "],
  [search, " searchfiles findbyname filesearch globfilesearch codebasesearch semanticsearch codesearch "],
  [search, " webfetch websearch googlewebsearch searchweb fetchurl readurlcontent webextract listfiles "],
  [search, " ripgreprawsearch listdirv2 fetchwebpage "],
  [
    plan,
    " todowrite writetodos todo todolist settodolist updatetodo updateplan exitplanmode createplan updatetodolist ",
  ],
  [task, " taskcreate taskupdate "],
  [ask, " askuserquestion askuser askquestion question ask clarify requestuserinput askfollowupquestion "],
  [delegate, " agent task subagent spawnagent delegate delegatetask sessionsspawn taskv2 spawnsubagent "],
];

const PATH_KEYS = [
  ...["file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "target_notebook", "file"],
  ...["TargetFile", "AbsolutePath", "absolutePath", "targetFile", "relativeWorkspacePath"],
];
const QUERY_KEYS = [
  "pattern",
  "query",
  "url",
  "glob_pattern",
  "search_term",
  "Query",
  "Pattern",
  "Url",
  "prompt",
  "regex",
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
  const input = unpacked(raw.input);
  const args = isFields(input) ? input : { input };
  // Hosts that call it Bash pass on what the command printed, which may be any JSON.
  const output = raw.tool.toLowerCase() === "bash" ? raw.output : unpackedResult(raw.output);
  const result = asFields(output);
  const reported = reportsFailure(result);
  const given = { ...raw, input, output, args, result, failed: reported || (raw.failed ?? reported) };

  const reading = findReader(raw.tool)?.(given) ?? other(given);
  const { text, files = [], exitCode, purpose, ...form } = reading;
  const failed = exitCode === undefined ? given.failed : exitCode !== 0 || given.failed === true;
  const call: Call = { tool: raw.tool, files, failed, ...form };
  if (exitCode !== undefined) call.exitCode = exitCode;
  if (purpose) call.purpose = purpose;
  if (failed !== false && typeof output === "string" && REFUSAL.test(output)) return refused(call);
  if (hasTooManyPaths(files)) return withoutPaths(call);
  return { call, text: (failed && !text && call.action !== "run" ? shellOutput(output, true).text : text).trimEnd() };
}

/** Each file is looked up on disk, folder by folder, to learn whether its project is excluded. */
function hasTooManyPaths(files: string[]): boolean {
  let chars = 0;
  for (const file of files) chars += file.length > MAX_PATH_CHARS ? Infinity : file.length;
  return files.length > MAX_FILES || chars > ALL_PATHS_CHARS;
}

/** Nothing of a call is kept unless each of its files was checked for exclusion. */
function withoutPaths({ action, files, ...call }: Call): { call: Call; text: string } {
  const [input, text] = [toJson({ action, files: files.length }), "Its paths were too many or too long to keep."];
  return { call: { tool: call.tool, action: "other", input, files: [], failed: call.failed }, text };
}

/** A refused call never ran, so it must not pass for a command that failed or a plan that was adopted. */
function refused({ tool, action, input }: Call): { call: Call; text: string } {
  const wanted = toJson({ refused: action, input: action === "run" ? input : undefined });
  return { call: { tool, action: "other", input: wanted, files: [], failed: true }, text: "The call was not allowed." };
}

function findReader(tool: string): Reader | undefined {
  const find = (name: string): Reader | undefined => TOOLS.find(([, names]) => isInList(names, name))?.[0];
  const name = tool.toLowerCase();
  // The usual names are found without compiling a pattern, which a hook would pay for on every call.
  return (
    find(name) ?? find(name.replace(/^(?:functions\.|developer__|todo__|collaboration|multi_agent_v\d)|[-_]/g, ""))
  );
}

/** A command line from a string or an argument list, without the shell that only carries it. */
function commandLine(command: unknown): string {
  if (!Array.isArray(command)) return asText(command);
  const words = command.map(asText);
  const isShell = /(?:^|[\\/])(?:(?:ba|z|da|fi|pw)?sh|cmd|powershell)(?:\.exe)?$/i.test(words[0] ?? "");
  if (isShell && /^(?:-l?c|-Command|\/c)$/i.test(words.at(-2) ?? "")) return words.at(-1) ?? "";
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

function run(given: ParsedCall): Reading | undefined {
  const { args, output, result, failed } = given;
  const command = args.command ?? args.cmd ?? args.CommandLine ?? args.command_line;
  const input = commandLine(command);
  if (!input) return undefined;
  const patched = patchInShell(asList(command)[0] === "apply_patch" ? `apply_patch\n${asList(command)[1]}` : input);
  if (patched) return edited(patched, given);
  const { text, exitCode } = shellOutput(output, failed);
  const reading: Reading = { action: "run", input, text, purpose: pick(args, ["description", "explanation"]) };
  const folder = (pick(args, WORKDIR_KEYS) || given.cwd)?.replace(/^file:\/\//, "").slice(0, MAX_PATH_CHARS);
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
  const { text, exitCode } = shellOutput(output, failed);
  return { action: "other", input: toJson(input), text, exitCode };
}

/** The files of a command that does nothing but feed a patch to `apply_patch`. */
function patchInShell(command: string): FileDiff[] | undefined {
  if (!command.includes("*** Begin Patch")) return undefined;
  const start = /^\s*(?:cd ["']?([^\n"'&]+?)["']? && )?apply_?patch\b[^\n]*\n\*\*\* Begin Patch/.exec(command);
  if (!start || !/\n\*\*\* End Patch(?:\s+\w+)?\s*$/.test(command)) return undefined;
  const folder = start[1];
  return patchDiffs(command).map(({ path, lines }) => ({
    path: folder && !path.startsWith("/") ? join(folder, path) : path,
    lines,
  }));
}

function edit(given: ParsedCall): Reading | undefined {
  const { args, result } = given;
  const path = pick(args, PATH_KEYS);
  if (path) return edited([{ path, lines: editLines(args, result) }], given);
  const patch = pick(args, ["input", "command", "patch", "patchText"]);
  return edited(patch ? patchDiffs(patch) : changeDiffs(asFields(args.changes)), given);
}

/** The result of an edit that worked only repeats the file, so it is not kept. */
function edited(diffs: FileDiff[], { args, output, result, failed }: ParsedCall): Reading | undefined {
  if (diffs.length === 0) return undefined;
  const rejected = /^(?:apply_patch verification failed|patch rejected)/.test(asText(output));
  return {
    action: "edit",
    input: renderDiffs(diffs),
    files: [...new Set(diffs.map(({ path }) => path))],
    text: "",
    exitCode: rejected ? 1 : shellOutput(asText(output) || result.metadata ? output : "", failed).exitCode,
    purpose: pick(args, ["instruction", "Description", "Instruction"]),
  };
}

function read({ args, output, result }: ParsedCall): Reading {
  const files = [pick(args, PATH_KEYS), ...asList(args.paths ?? args.include)].map(asText).filter(Boolean);
  const content = result.file ? asText(asFields(result.file).content) : outputText(output);
  return { action: "read", input: "", files, text: "", unkept: { content } };
}

/** One tool that views or edits, by its `command`. */
function editor(given: ParsedCall): Reading | undefined {
  return given.args.command === "view" ? read(given) : edit(given);
}

function search({ args, output, result }: ParsedCall): Reading | undefined {
  const input = pick(args, QUERY_KEYS) ?? (joinLines(asList(args.urls).map(asText)) || pick(args, FOLDER_KEYS));
  if (!input) return undefined;
  const text = webResults(result) || outputText(output);
  return { action: "search", input, files: credentialFiles(args), text, unkept: { folder: pick(args, FOLDER_KEYS) } };
}

function other({ input, args, output }: ParsedCall): Reading {
  return { action: "other", input: toJson(input), files: credentialFiles(args), text: outputText(output) };
}

/** A search or an MCP tool can show a file too. Naming it here is what keeps its content out of the journal. */
function credentialFiles(args: Fields): string[] {
  const named = [...PATH_KEYS, "paths", "glob", "include"].flatMap((key) => args[key]);
  return named.map((path) => asText(path).replaceAll("*", "")).filter((path) => path && isCredentialFile(path));
}

function plan({ args, result }: ParsedCall): Reading | undefined {
  const input = planText(args, result);
  return input === undefined ? undefined : { action: "plan", input, text: "", purpose: asText(args.explanation) };
}

function task({ args, output }: ParsedCall): Reading | undefined {
  const input = taskText(args, output);
  return input ? { action: "plan", input, text: "" } : undefined;
}

function ask({ args, output, failed }: ParsedCall): Reading | undefined {
  // An error is not the user's answer.
  const asked = failed ? undefined : questionsAndAnswers(args, output);
  return asked?.input ? { action: "ask", ...asked } : undefined;
}

function delegate({ tool, args, output, result }: ParsedCall): Reading | undefined {
  const input = pick(args, ["prompt", "message", "task", "goal", "instructions"]);
  if (!input) return undefined;
  const report = outputText(output).replace(/\nagentId: \w+ \(.*(?:\n<usage>[^<]*<\/usage>)?$/, "");
  const launched = /spawn/.test(tool) || /_(?:launched|spawned)$/.test(asText(result.status));
  const text = launched || report.startsWith("Async agent launched") ? "" : report;
  return { action: "delegate", input, text, purpose: pick(args, ["description", "task_name"]) };
}
