/**
 * The tool calls of a rollout. Codex may record one call as the model saw it (a call and its output), as an event or
 * item that says how it ended, or both, under the same id. Each call gives one event.
 */

import { findScriptCalls, readScript, readScriptOutput } from "../codex-script.ts";
import { asFields, asId, asText, type Fields, joinLines, unpacked } from "../loose.ts";
import { codexOutput, outputText, type ShellOutput, toJson } from "../tool-output.ts";
import type { RawCall } from "../tools.ts";
import { hold, type OpenCall, type Parser, take } from "./parser.ts";

/** Past this, a running command's further output is let go, up to its exit. */
const MAX_RUNNING_CHARS = 4_000_000;

/** Calls that only wait for or list something that is recorded elsewhere. */
const PLUMBING = /^(?:collaboration)?(?:wait|wait_agent|list_agents)$/;
const WAITING = "call that only waits";

/** The tools that a script can call and that Codex may also record as items, by the item's name for the tool. */
const ITEM_TOOLS: Record<string, string> = { exec_command: "Bash", write_stdin: "Bash" };

type Script = OpenCall & { id: string; printed: string[] };
/** `reported` says whether a turn's end has already given it as unfinished. */
type Running = OpenCall & { id: string; output: string; reported: boolean };

export class CodexCalls {
  /** Commands that outlived their call, by process id. The model follows them through `write_stdin`. */
  private readonly running = new Map<string, Running>();
  private readonly done = new Map<string, true>();
  /** Scripts that outlived their call, by cell id. The model follows them through `wait`. */
  private readonly cells = new Map<string, Script>();
  /** The tools whose calls this file records as items of their own, also when a script makes them. */
  readonly itemised = new Set<string>();
  private readonly parser: Parser;

  constructor(parser: Parser) {
    this.parser = parser;
  }

  /** A `response_item`. */
  readResponse(item: Fields): void {
    const { parser } = this;
    const id = asText(item.call_id) || asText(item.id);
    const type = asText(item.type).replace("custom_tool_", "function_");
    const input = item.arguments ?? item.input ?? item.action;
    if (type === "function_call") parser.startCall(id, toolName(item), input);
    else if (type === "local_shell_call") parser.startCall(id, "local_shell", input);
    else if (type === "function_call_output") this.readOutput(id, item.output);
    else if (type === "web_search_call") {
      if (!this.done.has(id)) parser.skipped.push("hosted search");
    } else if (type.endsWith("_call")) this.add(id, { tool: type, input, output: "", failed: null });
  }

  /** A completed item, or the older event that says the same. */
  readEnd(item: Fields): void {
    const raw = readEndedCall(item);
    const id = asText(item.call_id) || asText(item.id);
    if (!raw || this.done.has(id)) return;
    if (raw.tool !== "web_search") this.itemised.add(raw.tool);
    // An older event may lack the output, which the call's own result is about to give.
    if (item.call_id !== undefined && this.parser.openCalls.has(id)) return;
    const process = take(this.running, asId(item.process_id));
    // Codex kills what still runs when it exits, with either code, and that says nothing about the command.
    const killed =
      (item.exit_code === -1 || item.exit_code === 137) &&
      (process !== undefined || item.source === "unified_exec_startup");
    if (killed && process?.reported) return;
    if (process && !asText(item.aggregated_output)) raw.output = { output: process.output, exit_code: item.exit_code };
    this.add(id, killed ? { ...raw, output: asFields(raw.output).output, failed: null } : raw);
  }

  /** Adds the commands that still run as a turn ends, with their output so far. */
  addRunning(): void {
    for (const command of this.running.values()) {
      if (!command.reported) this.parser.addUnfinished(command.id, command, command.output);
      command.reported = true;
    }
  }

  finish(): void {
    for (const script of this.cells.values()) this.parser.openCalls.set(script.id, script);
    this.addRunning();
  }

  private readOutput(id: string, output: unknown): void {
    const call = take(this.parser.openCalls, id);
    if (!call || this.done.has(id)) return;
    const waitedFor = call.tool === "wait" && take(this.cells, asId(asFields(unpacked(call.input)).cell_id));
    const failed = /^(?:failed to parse function arguments|\w+ failed: |aborted by user)/.test(asText(output)) || null;
    if (PLUMBING.test(call.tool)) this.parser.skipped.push(WAITING);
    if (waitedFor || call.tool === "exec") this.readScript(waitedFor || { ...call, id, printed: [] }, output);
    else if (!PLUMBING.test(call.tool)) this.settle(id, { ...call, output, failed }, codexOutput(asText(output)));
  }

  /** `shell` is the state of the command that the call started or polled. */
  private settle(id: string, call: RawCall, shell: ShellOutput | undefined, place = this.parser.place): void {
    if (call.tool === "write_stdin") this.readPoll(call, shell, place);
    else if (shell?.process)
      hold(this.running, shell.process, { ...call, place, id, output: shell.text, reported: false });
    else this.add(id, call, place);
  }

  /** A script gives an event for each of its calls, or one for all of it when they cannot be told apart. */
  private readScript(script: Script, result: unknown): void {
    const { cell, failed, printed: more } = readScriptOutput(result);
    const printed = script.printed.concat(more);
    if (cell) hold(this.cells, cell, { ...script, printed });
    const input = asText(script.input);
    const isItem = ({ tool }: { tool: string }): boolean =>
      tool.startsWith("mcp__") || this.itemised.has(ITEM_TOOLS[tool] ?? tool);
    const named = findScriptCalls(input);
    if (cell || (named.length > 0 && named.every(isItem))) return;
    const calls = readScript(input, { printed, failed });
    const place = { ...this.parser.place, script: script.id };
    if (!calls) this.add(script.id, { tool: "exec", input, output: printed, failed: failed || null }, place);
    for (const [at, call] of calls?.entries() ?? []) {
      const { output, exit_code: code, session_id: process } = asFields(call.output);
      const exitCode = typeof code === "number" ? code : undefined;
      const shell = { text: asText(output), exitCode, process: asId(process) };
      if (!isItem(call)) this.settle(`${script.id}/${at}`, call, shell, place);
    }
  }

  private readPoll(poll: RawCall, chunk: ShellOutput | undefined, place: OpenCall["place"]): void {
    this.parser.skipped.push(WAITING);
    const process = asId(asFields(unpacked(poll.input)).session_id);
    const command = this.running.get(process);
    if (!command || !chunk) return;
    if (command.output.length < MAX_RUNNING_CHARS) command.output += chunk.text;
    if (chunk.exitCode === undefined) return;
    this.running.delete(process);
    const output = { output: command.output, exit_code: chunk.exitCode };
    this.add(command.id, { ...command, output, failed: null }, place);
  }

  private add(id: string, raw: RawCall, place = this.parser.place): void {
    if (id) hold(this.done, id, true);
    this.parser.openCalls.delete(id);
    this.parser.addCall(id, raw, place);
  }
}

/** The name that hooks give: a namespace is run together with the name, except for an MCP server's. */
function toolName({ namespace, name }: Fields): string {
  return asText(namespace).replace(/^(mcp__.*?)(?:__)?$/, "$1__") + asText(name);
}

function readEndedCall(item: Fields): RawCall | undefined {
  const failed = /^(?:failed|declined)$/.test(asText(item.status)) || item.success === false;
  const streams = joinLines([asText(item.stdout), asText(item.stderr)]);
  const declined = item.status === "declined" && "exec command rejected by user";
  switch (item.type) {
    case "CommandExecution":
    case "exec_command_end": {
      if (item.source === "unified_exec_interaction") return undefined;
      const output = declined || { output: asText(item.aggregated_output) || streams, exit_code: item.exit_code };
      return { tool: "Bash", input: { command: item.command, cwd: item.cwd }, output, failed };
    }
    case "FileChange":
    case "patch_apply_end":
      return { tool: "apply_patch", input: { changes: item.changes }, output: declined || streams, failed };
    case "McpToolCall":
    case "mcp_tool_call_end": {
      const { server, tool, arguments: input } = asFields(item.invocation ?? item);
      const { Ok, Err } = asFields(item.result);
      const error = item.error ?? Err;
      const output = error ? asText(asFields(error).message) || outputText(error) : (Ok ?? item.result);
      return { tool: `mcp__${asText(server)}__${asText(tool)}`, input, output, failed: failed || Boolean(error) };
    }
    case "WebSearch":
    case "web_search_end":
      return { tool: "web_search", input: { query: asText(item.query) || toJson(item.action) }, output: "", failed };
    case "Plan":
      return { tool: "update_plan", input: { plan: item.text }, output: "", failed };
    default:
      return undefined;
  }
}
