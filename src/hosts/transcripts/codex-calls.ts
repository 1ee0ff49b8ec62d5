/**
 * The tool calls of a rollout. Codex may record one call as the model saw it (a call and its output), as an event or
 * item that says how it ended, or both, under the same id. Each call gives one event.
 */
import type { Draft } from "../../core/event.ts";
import { findScriptCalls, readScript, readScriptOutput } from "../codex-script.ts";
import { asFields, asId, asText, type Fields, joinLines, parseIfJson } from "../loose.ts";
import { extractOutput, readCodexOutput, type ShellOutput, toJson } from "../tool-output.ts";
import type { RawCall } from "../tools.ts";
import { type OpenCall, Parser, popEntry, setBounded } from "./parser.ts";

const MAX_RUNNING_CHARS = 4_000_000;

/** Tools that only wait for or list something that is recorded elsewhere. */
const WAITING_TOOL = /^(?:collaboration)?(?:wait|wait_agent|list_agents)$/;
const ONLY_WAITS = "call that only waits";

type Script = OpenCall & { id: string; printed: string[] };
/** `reported`: it was already added as unfinished, when a turn ended. */
type RunningCommand = OpenCall & { id: string; output: string; reported?: boolean };

export abstract class CodexCallParser extends Parser {
  /** The tools whose calls this file records as separate items, even when a script makes them. */
  protected readonly itemTools = new Set<string>();
  /** Commands that outlived their call, by process id. The model polls them with `write_stdin`. */
  private readonly running = new Map<string, RunningCommand>();
  /** Scripts that outlived their call, by cell id. The model polls them with `wait`. */
  private readonly cells = new Map<string, Script>();
  private readonly endedIds = new Map<string, true>();

  /** A `response_item`. */
  protected readResponse(item: Fields): void {
    const id = asText(item.call_id) || asText(item.id);
    const type = asText(item.type).replace("custom_tool_", "function_");
    const input = item.arguments ?? item.input ?? item.action;
    // The name as hooks give it: the namespace and the name joined, with `__` between only for an MCP server.
    const name = asText(item.namespace).replace(/^(mcp__.*?)(?:__)?$/, "$1__") + asText(item.name);
    if (type === "function_call") this.startCall(id, name, input);
    else if (type === "local_shell_call") this.startCall(id, "local_shell", input);
    else if (type === "function_call_output") this.readOutput(id, item.output);
    else if (type === "web_search_call") {
      if (!this.endedIds.has(id)) this.skipped.push("hosted search");
    } else if (type.endsWith("_call")) this.addEnded(id, { tool: type, input, output: "", failed: null });
  }

  /** Reads an item that says how a call ended, or the `*_end` event that older versions write instead. */
  protected readEnd(item: Fields): void {
    const raw = readEndedCall(item);
    const id = asText(item.call_id) || asText(item.id);
    if (!raw || this.endedIds.has(id)) return;
    if (raw.tool !== "web_search") this.itemTools.add(raw.tool);
    // An older event may lack the output, which the call's own result is about to give.
    if (item.call_id !== undefined && this.openCalls.has(id)) return;
    const process = popEntry(this.running, asId(item.process_id));
    // On exit Codex kills running commands, with code -1 or 137. That does not mean that the command failed.
    const outlivedCall = process !== undefined || item.source === "unified_exec_startup";
    const killed = outlivedCall && (item.exit_code === -1 || item.exit_code === 137);
    if (killed && process?.reported) return;
    if (process && !asText(item.aggregated_output)) raw.output = { output: process.output, exit_code: item.exit_code };
    this.addEnded(id, killed ? { ...raw, output: asFields(raw.output).output, failed: null } : raw);
  }

  /** Adds the commands that still run as a turn ends, with their output so far. */
  protected addRunning(): void {
    for (const command of this.running.values()) {
      if (!command.reported) this.addUnfinished(command.id, command, command.output);
      command.reported = true;
    }
  }

  override finish(): Draft[] {
    for (const script of this.cells.values()) this.openCalls.set(script.id, script);
    this.addRunning();
    return super.finish();
  }

  private readOutput(id: string, output: unknown): void {
    const call = popEntry(this.openCalls, id);
    if (!call || this.endedIds.has(id)) return;
    const waitedFor = call.tool === "wait" && popEntry(this.cells, asId(parseIfJson(call.input)?.cell_id));
    const failed = /^(?:failed to parse function arguments|\w+ failed: |aborted by user)/.test(asText(output)) || null;
    if (waitedFor) this.readScript(waitedFor, output);
    if (WAITING_TOOL.test(call.tool)) this.skipped.push(ONLY_WAITS);
    else if (call.tool === "exec") this.readScript({ ...call, id, printed: [] }, output);
    else this.readResult(id, { ...call, output, failed }, readCodexOutput(asText(output)));
  }

  /** `shell` is the state of the command that the call started or polled. */
  private readResult(id: string, call: RawCall, shell: ShellOutput | undefined, origin = this.origin): void {
    if (call.tool === "write_stdin") this.readPoll(call, shell, origin);
    else if (shell?.process) setBounded(this.running, shell.process, { ...call, origin, id, output: shell.text });
    else this.addEnded(id, call, origin);
  }

  /** A script gives an event for each of its calls, or one for all of it when they cannot be told apart. */
  private readScript(script: Script, result: unknown): void {
    const { cell, failed, printed: more } = readScriptOutput(result);
    const printed = script.printed.concat(more);
    if (cell) setBounded(this.cells, cell, { ...script, printed });
    const input = asText(script.input);
    const isItem = ({ tool }: { tool: string }): boolean =>
      tool.startsWith("mcp__") || this.itemTools.has(tool.replace(/^(?:exec_command|write_stdin)$/, "Bash"));
    const named = findScriptCalls(input);
    if (cell || (named.length > 0 && named.every(isItem))) return;
    const calls = readScript(input, { printed, failed });
    const origin = { ...this.origin, script: script.id };
    if (!calls) this.addEnded(script.id, { tool: "exec", input, output: printed, failed: failed || null }, origin);
    for (const [at, call] of calls?.entries() ?? []) {
      const { output, exit_code: code, session_id: id } = asFields(call.output);
      const shell = { text: asText(output), exitCode: typeof code === "number" ? code : undefined, process: asId(id) };
      if (!isItem(call)) this.readResult(`${script.id}/${at}`, call, shell, origin);
    }
  }

  private readPoll(poll: RawCall, chunk: ShellOutput | undefined, origin: OpenCall["origin"]): void {
    this.skipped.push(ONLY_WAITS);
    const process = asId(parseIfJson(poll.input)?.session_id);
    const command = this.running.get(process);
    if (!command || !chunk) return;
    if (command.output.length < MAX_RUNNING_CHARS) command.output += chunk.text;
    if (chunk.exitCode === undefined) return;
    this.running.delete(process);
    const output = { output: command.output, exit_code: chunk.exitCode };
    this.addEnded(command.id, { ...command, output, failed: null }, origin);
  }

  private addEnded(id: string, raw: RawCall, origin = this.origin): void {
    if (id) setBounded(this.endedIds, id, true);
    this.openCalls.delete(id);
    // A subagent's report is its last message, so a message that is followed by a call is not the report.
    this.reports.clear();
    this.addCall(id, raw, origin);
  }
}

function readEndedCall(item: Fields): RawCall | undefined {
  const is = (...types: string[]): boolean => types.includes(asText(item.type));
  const failed = item.status === "failed" || item.status === "declined" || item.success === false;
  const streams = joinLines([asText(item.stdout), asText(item.stderr)]);
  const declined = item.status === "declined" && "exec command rejected by user";
  if (is("CommandExecution", "exec_command_end") && item.source !== "unified_exec_interaction") {
    const output = declined || { output: asText(item.aggregated_output) || streams, exit_code: item.exit_code };
    return { tool: "Bash", input: { command: item.command, cwd: item.cwd }, output, failed };
  }
  if (is("FileChange", "patch_apply_end"))
    return { tool: "apply_patch", input: { changes: item.changes }, output: declined || streams, failed };
  if (is("McpToolCall", "mcp_tool_call_end")) {
    const { server, tool, arguments: input } = item.invocation ?? item;
    const error = item.error ?? item.result?.Err;
    const output = error ? asText(error.message) || extractOutput(error) : (item.result?.Ok ?? item.result);
    return { tool: `mcp__${asText(server)}__${asText(tool)}`, input, output, failed: failed || Boolean(error) };
  }
  if (is("WebSearch", "web_search_end"))
    return { tool: "web_search", input: { query: asText(item.query) || toJson(item.action) }, output: "", failed };
  return is("Plan") ? { tool: "update_plan", input: { plan: item.text }, output: "", failed } : undefined;
}
