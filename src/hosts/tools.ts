/** Turns any host's tool call into a `Call`: what kind of action it is, its input, and the output to keep. */
import { join } from "node:path";
import type { Call } from "../core/event.ts";
import { MAX_PATH_CHARS } from "../core/place.ts";
import { oneLine, quoteWord } from "../core/text.ts";
import { isCredentialFile } from "../privacy/scrub/credential-files.ts";
import { isInList } from "../privacy/scrub/names.ts";
import type { Fields, Json } from "./loose.ts";
import { asFields, asId, asList, asText, firstText, isFields, joinLines, optional, parseIfJson } from "./loose.ts";
import { type FileDiff, readAppliedChanges, readEditLines, readPatch, renderDiff } from "./tool-edits.ts";
import { extractOutput, readShellOutput, reportsFailure, toJson, unpackResult } from "./tool-output.ts";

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
type ParsedCall = RawCall & { args: Fields; result: Fields };

/** The fields of a `Call` that depend on the kind of tool. `text` is the output to keep. */
type Description = Pick<Call, "action" | "input"> & Partial<Call> & { text?: string };

/** Gives undefined when the arguments do not fit the tool's name. The call is then stored as `other`. */
type Describer = (given: ParsedCall) => Description | undefined;

/** The function that describes each tool's calls. Tool names are in lower case, without `_`, `-` and a final `v2`. */
const TOOLS: [Describer, string][] = [
  [describeRun, " bash shell powershell exec execcommand shellcommand localshell container.exec usershell terminal "],
  [describeRun, " execute runshellcommand runcommand runterminalcmd runterminalcommand runinterminal executecommand "],
  [describePoll, " writestdin "],
  [describeEdit, " edit multiedit write notebookedit editnotebook replace writefile editfile create createfile "],
  [describeEdit, " applypatch patch strreplace strreplacefile searchreplace writetofile replacefilecontent "],
  [describeEdit, " multireplacefilecontent delete deletefile replaceinfile applydiff insertcontent searchandreplace "],
  [describeEdit, " replacestringinfile "],
  [describeRead, " read readfile readmanyfiles view viewfile viewimage readmediafile notebookread viewfileoutline "],
  [describeViewOrEdit, " texteditor strreplaceeditor strreplacebasededittool "],
  [describeSearch, " grep rg glob find ls list tree listdir listdirectory grepsearch grepfiles searchfilecontent "],
  [describeSearch, " listfiles searchfiles findbyname filesearch globfilesearch codebasesearch semanticsearch "],
  [describeSearch, " ripgreprawsearch codesearch webfetch websearch googlewebsearch searchweb fetchurl "],
  [describeSearch, " readurlcontent webextract fetchwebpage "],
  [describePlan, " todowrite writetodos todo todolist settodolist updatetodo updatetodolist updateplan exitplanmode "],
  [describePlan, " createplan "],
  [describeTask, " taskcreate taskupdate "],
  [describeAsk, " askuserquestion askuser askquestion question ask clarify requestuserinput askfollowupquestion "],
  [describeDelegate, " agent task subagent spawnagent delegate delegatetask sessionsspawn spawnsubagent "],
];

const PATH_KEYS = [
  ...["file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file", "target_notebook", "file"],
  ...["TargetFile", "AbsolutePath", "absolutePath", "targetFile", "relativeWorkspacePath"],
];
const QUERY_KEYS = [
  ...["pattern", "query", "url", "glob_pattern", "search_term"],
  ...["Query", "Pattern", "Url", "prompt", "regex"],
];
const TITLE_KEYS = ["content", "step", "description", "title"];
const FOLDER_KEYS = ["path", "dir_path", "target_directory", "DirectoryPath"];
const WORKDIR_KEYS = ["workdir", "cwd", "Cwd", "working_directory", "directory", "dir_path"];

const MAX_FILES = 1000;
const ALL_PATHS_CHARS = 100_000;

/** What a refused call's result says, in Claude Code and in Codex. */
const REFUSAL =
  /^(?:Error: )?(?:The user doesn't want to (?:proceed|take this action)|User rejected tool use|Permission (?:to use|for this) [^\n]{0,2000}denied|Claude requested permissions? to|(?:exec command|patch) rejected by user)/;

const INTERRUPTION = /^(?:\[Request interrupted by user.*\]|Command aborted|aborted by user.*)$/m;

/** `text` is the call's output, without images and other binary data. */
export function readToolCall(raw: RawCall): { call: Call; text: string } {
  const { tool } = raw;
  const input = parseIfJson(raw.input);
  // A tool named Bash returns just what the command printed, so JSON there is not the host's wrapping.
  const output = tool.toLowerCase() === "bash" ? raw.output : unpackResult(raw.output);
  const [args, result] = [isFields(input) ? input : { input }, asFields(output)];
  const reported = reportsFailure(result);
  const given = { ...raw, input, output, args, result, failed: reported || (raw.failed ?? reported) };

  const { text = "", files = [], ...described } = findDescriber(tool)?.(given) ?? describeOther(given);
  const { action, exitCode } = described;
  const failed = exitCode === undefined ? given.failed : exitCode !== 0 || given.failed === true;
  const call: Call = { tool, files, failed, ...described };
  // A refused call never ran, so it must not pass for a command that failed or a plan that was adopted.
  const isRefused = failed !== false && typeof output === "string" && REFUSAL.test(output);
  const command = action === "run" ? call.input : undefined;
  if (isRefused) return toStub(tool, { refused: action, input: command }, true, "The call was not allowed.");
  // A call is stored only after each of its files is checked on disk for exclusion, so that work must be bounded.
  const hasLongPath = files.some((file) => file.length > MAX_PATH_CHARS);
  if (files.length > MAX_FILES || hasLongPath || files.join("").length > ALL_PATHS_CHARS)
    return toStub(tool, { action, files: files.length }, call.failed, "Its paths were too many or too long to keep.");
  return { call, text: (failed && !text && action !== "run" ? readShellOutput(output, true).text : text).trimEnd() };
}

/** A placeholder that is stored instead of a call, and holds only a summary of it. */
function toStub(tool: string, summary: object, failed: boolean | null, text: string): { call: Call; text: string } {
  return { call: { tool, action: "other", input: toJson(summary), files: [], failed }, text };
}

function findDescriber(tool: string): Describer | undefined {
  const find = (name: string): Describer | undefined => TOOLS.find(([, names]) => isInList(names, name))?.[0];
  const name = tool.toLowerCase();
  const simplify = (): string =>
    name.replace(/^(?:functions\.|developer__|todo__|collaboration|multi_agent_v\d)|[-_]|v2$/g, "");
  // The usual names are found without compiling a pattern, which a hook would pay for on every call.
  return find(name) ?? find(simplify());
}

/** A command line from a string or an argument list, without a `bash -c` or the like around it. */
function toCommandLine(command: unknown): string {
  if (!Array.isArray(command)) return asText(command);
  const words = command.map(asText);
  const isShell = /(?:^|[\\/])(?:(?:ba|z|da|fi|pw)?sh|cmd|powershell)(?:\.exe)?$/i.test(words[0] ?? "");
  if (isShell && /^(?:-l?c|-Command|\/c)$/i.test(words.at(-2) ?? "")) return words.at(-1) ?? "";
  return words.map(quoteWord).join(" ");
}

function describeRun(given: ParsedCall): Description | undefined {
  const { args, output, result, failed } = given;
  const command = args.command ?? args.cmd ?? args.CommandLine ?? args.command_line;
  const input = toCommandLine(command);
  if (!input) return undefined;
  const [program, argument] = asList(command);
  const patched = readPatchCommand(program === "apply_patch" ? `apply_patch\n${asText(argument)}` : input);
  if (patched) return describeDiffs(patched, given);
  const { text, exitCode } = readShellOutput(output, failed);
  const purpose = optional(firstText(args, ["description", "explanation"]));
  const described: Description = { action: "run", input, text, purpose };
  const folder = (firstText(args, WORKDIR_KEYS) || given.cwd)?.replace(/^file:\/\//, "").slice(0, MAX_PATH_CHARS);
  if (folder) Object.assign(described, { folder, unkept: { folder } });
  const unsandboxed = args.with_escalated_permissions || args.dangerouslyDisableSandbox;
  if (unsandboxed || args.sandbox_permissions === "require_escalated") described.escalated = true;
  const background = result.backgroundTaskId || ((args.run_in_background || args.is_background) && !failed);
  const cutShort = result.interrupted === true || (failed !== false && INTERRUPTION.test(text.slice(-100)));
  // A command that has not run to its end has neither passed nor failed.
  return background || cutShort ? { ...described, failed: null } : { ...described, exitCode };
}

/** A poll asks for more output of a command that an earlier call started. */
function describePoll({ input, output, failed }: ParsedCall): Description {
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

function describeEdit(given: ParsedCall): Description | undefined {
  const { args, result } = given;
  const path = firstText(args, PATH_KEYS);
  if (path) return describeDiffs([{ path, lines: readEditLines(args, result) }], given);
  const patch = firstText(args, ["input", "command", "patch", "patchText"]);
  return describeDiffs(patch ? readPatch(patch) : readAppliedChanges(asFields(args.changes)), given);
}

/** The output of a successful edit just repeats the file, so it is not kept. */
function describeDiffs(diffs: FileDiff[], { args, output, result, failed }: ParsedCall): Description | undefined {
  if (diffs.length === 0) return undefined;
  const rejected = /^(?:apply_patch verification failed|patch rejected)/.test(asText(output));
  const exitCode = rejected ? 1 : readShellOutput(asText(output) || result.metadata ? output : "", failed).exitCode;
  const files = [...new Set(diffs.map(({ path }) => path))];
  const purpose = optional(firstText(args, ["instruction", "Description", "Instruction"]));
  return { action: "edit", input: diffs.map(renderDiff).join("\n"), files, exitCode, purpose };
}

function describeRead({ args, output, result }: ParsedCall): Description {
  const files = [firstText(args, PATH_KEYS), ...asList(args.paths ?? args.include)].map(asText).filter(Boolean);
  const content = result.file ? asText(result.file.content) : extractOutput(output);
  return { action: "read", input: "", files, unkept: { content } };
}

function describeViewOrEdit(given: ParsedCall): Description | undefined {
  return given.args.command === "view" ? describeRead(given) : describeEdit(given);
}

function describeSearch({ args, output, result }: ParsedCall): Description | undefined {
  const folder = firstText(args, FOLDER_KEYS);
  const input = firstText(args, QUERY_KEYS) ?? (joinLines(asList(args.urls).map(asText)) || folder);
  if (!input) return undefined;
  // Claude Code's web search gives lists of links, and a summary.
  const formatLink = (link: Json): string => `${asText(link?.title)} ${asText(link?.url)}`.trim();
  const found = asList(result.results).flatMap((part) => asText(part) || asList(part?.content).map(formatLink));
  const text = joinLines(found) || extractOutput(output);
  return { action: "search", input, files: findCredentialFiles(args), text, unkept: { folder } };
}

function describeOther({ input, args, output }: ParsedCall): Description {
  return { action: "other", input: toJson(input), files: findCredentialFiles(args), text: extractOutput(output) };
}

/** A search or an MCP tool can print a credential file. Listing it in `files` keeps the output from being stored. */
function findCredentialFiles(args: Fields): string[] {
  const named = [...PATH_KEYS, "paths", "glob", "include"].flatMap((key) => args[key]);
  return named.map((path) => asText(path).replaceAll("*", "")).filter((path) => path && isCredentialFile(path));
}

function describeDelegate({ tool, args, output, result }: ParsedCall): Description | undefined {
  const input = firstText(args, ["prompt", "message", "task", "goal", "instructions"]);
  if (!input) return undefined;
  const report = extractOutput(output).replace(/\nagentId: \w+ \(.*(?:\n<usage>[^<]*<\/usage>)?$/, "");
  const launched = /spawn/.test(tool) || /_(?:launched|spawned)$/.test(asText(result.status));
  const text = launched || report.startsWith("Async agent launched") ? "" : report;
  return { action: "delegate", input, text, purpose: optional(firstText(args, ["description", "task_name"])) };
}

function toCheckbox(status: unknown): string {
  if (/^(?:completed?|done|deleted)$/i.test(asText(status))) return "[x]";
  return /^in[-_ ]?progress$/i.test(asText(status)) ? "[~]" : "[ ]";
}

/** Reads a whole to-do list, or a plan in prose. Cancelled items are dropped, being neither done nor left to do. */
function describePlan({ args, result }: ParsedCall): Description | undefined {
  const given = parseIfJson(args.todos ?? args.todoList ?? result.plan ?? args.plan ?? args.content);
  if (!Array.isArray(given) && !asText(given)) return undefined;
  const lines = asList(given)
    .map(asFields)
    .filter((item) => !/^cancell?ed$/i.test(asText(item.status)))
    .map((item) => `${toCheckbox(item.status)} ${oneLine(firstText(item, TITLE_KEYS) ?? "")}`);
  return { action: "plan", input: asText(given) || lines.join("\n"), purpose: optional(args.explanation) };
}

/** `[ ] subject (#id)` for a new task and `[x] #id` for a change of status, so that the two can be paired. */
function describeTask({ args, output, result }: ParsedCall): Description | undefined {
  const [taskId, subject] = [asId(args.taskId), asText(args.subject)];
  if (taskId) return args.status ? { action: "plan", input: `${toCheckbox(args.status)} #${taskId}` } : undefined;
  const id = asId(result.task?.id) || /^Task #(\S+)/.exec(extractOutput(output))?.[1];
  return subject ? { action: "plan", input: `[ ] ${oneLine(subject)}${id ? ` (#${id})` : ""}` } : undefined;
}

/** The questions, and a `question => answer` line for each that was answered. */
function describeAsk({ args, output, failed }: ParsedCall): Description | undefined {
  const questions = (Array.isArray(args.questions) ? args.questions : [args]).map(asFields);
  const input = joinLines(questions.map(({ question }) => oneLine(asText(question))));
  // An error is not the user's answer.
  if (failed || !input) return undefined;
  const result = asFields(parseIfJson(output));
  const answers = result.answers ?? result.metadata?.answers ?? args.answers;
  const prose = answers === undefined ? (firstText(result, ["user_response", "answer"]) ?? extractOutput(output)) : "";
  const byKey = asFields(answers);
  const picked: number[] = [];
  const lines = questions.map(({ question, id, options, choices }, index) => {
    const given = asList(answers)[index] ?? byKey[asText(question)] ?? byKey[asId(id)] ?? byKey[index];
    const chosen = [given?.answers ?? given].flat().map(asText).join(", ");
    const answer = chosen || findAnswerInProse(prose, asText(question), questions.length === 1);
    // An answer may be several offered options, joined by commas.
    const offered = new Set(asList(options ?? choices).flatMap((one) => asText(one?.label ?? one).split(", ")));
    if (answer.split(", ").every((part) => offered.has(part))) picked.push(index);
    return answer && `${oneLine(asText(question))} => ${oneLine(answer)}`;
  });
  return { action: "ask", input, text: joinLines(lines), picked };
}

/** Claude Code and OpenCode tell the model `"question"="answer", …`. Other hosts give the one answer alone. */
function findAnswerInProse(prose: string, question: string, isOnlyQuestion: boolean): string {
  const label = `"${question}"="`;
  const at = prose.indexOf(label);
  if (at < 0) return isOnlyQuestion ? prose.replace(/^User (?:selected|responded): /, "") : "";
  return prose.slice(at + label.length).split(/", "[^"]*"="|"\. You can now continue/, 1)[0] ?? "";
}
