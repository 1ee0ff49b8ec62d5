/**
 * The tool calls of a rollout. Codex may record one call as the model saw it (a call and its output), as an event or
 * item that says how it ended, or both, under the same id. Each call gives one event.
 */

import type { Draft } from "../../core/event.ts";
import { findScriptCalls, readScript, readScriptOutput } from "../codex-script.ts";
import { asFields, asId, asText, type Fields, joinLines, unpacked } from "../loose.ts";
import { codexOutput, outputText, type ShellOutput, toJson } from "../tool-output.ts";
import type { RawCall } from "../tools.ts";
import { abandon, called, hold, type OpenCall, type RowPlace, take, unfinished, WAITING } from "./reading.ts";

/** Past this, a running command's further output is let go, up to its exit. */
const MAX_RUNNING_CHARS = 4_000_000;

/** Calls that only wait for or list something that is recorded elsewhere. */
const PLUMBING = /^(?:collaboration)?(?:wait|wait_agent|list_agents)$/;

/** The tools that a script can call and that Codex may also record as items, by the item's name for the tool. */
const ITEM_TOOLS: Record<string, string> = { exec_command: "Bash", write_stdin: "Bash" };

interface Script extends OpenCall {
  id: string;
  printed: string[];
}

interface Running extends OpenCall {
  id: string;
  output: string;
  /** Whether a turn's end has already given it as unfinished. */
  reported: boolean;
}

export class CodexCalls {
  private readonly open = new Map<string, OpenCall>();
  /** Commands that outlived their call, by process id. The model follows them through `write_stdin`. */
  private readonly running = new Map<string, Running>();
  private readonly done = new Map<string, true>();
  /** Scripts that outlived their call, by cell id. The model follows them through `wait`. */
  private readonly cells = new Map<string, Script>();
  /** The tools whose calls this file records as items of their own, also when a script makes them. */
  readonly itemised = new Set<string>();
  readonly skipped: string[] = [];

  /** A `response_item`. */
  response(place: RowPlace, item: Fields): Draft[] {
    const id = asText(item.call_id) || asText(item.id);
    switch (item.type) {
      case "function_call":
      case "custom_tool_call":
        hold(this.open, id, { place, tool: toolName(item), input: item.arguments ?? item.input });
        return [];
      case "local_shell_call":
        hold(this.open, id, { place, tool: "local_shell", input: item.action });
        return [];
      case "web_search_call":
        if (!this.done.has(id)) this.skipped.push("hosted search");
        return [];
      case "function_call_output":
      case "custom_tool_call_output":
        return this.output(place, id, item.output);
      default:
        if (!asText(item.type).endsWith("_call")) return [];
        return this.emit(
          place,
          { tool: asText(item.type), input: item.arguments ?? item.action, output: "", failed: null },
          id,
        );
    }
  }

  /** A completed item, or the older event that says the same. */
  ended(place: RowPlace, item: Fields): Draft[] {
    const raw = endedCall(item);
    const id = asText(item.call_id) || asText(item.id);
    if (!raw || this.done.has(id)) return [];
    if (raw.tool !== "web_search") this.itemised.add(raw.tool);
    const isEvent = item.call_id !== undefined;
    // An older event may lack the output, which the call's own result is about to give.
    if (isEvent && this.open.has(id)) return [];
    const process = take(this.running, asId(item.process_id));
    // Codex kills what still runs when it exits, with either code, and that says nothing about the command.
    const killed =
      (item.exit_code === -1 || item.exit_code === 137) &&
      (process !== undefined || item.source === "unified_exec_startup");
    if (killed && process?.reported) return [];
    if (process && !asText(item.aggregated_output)) raw.output = { output: process.output, exit_code: item.exit_code };
    return this.emit(place, killed ? { ...raw, output: asFields(raw.output).output, failed: null } : raw, id);
  }

  /** The commands that still run as a turn ends, with their output so far. */
  turnEnded(): Draft[] {
    const fresh = [...this.running.values()].filter((command) => !command.reported);
    for (const command of fresh) command.reported = true;
    return fresh.flatMap((command) => unfinished(command.id, command, command.output));
  }

  finish(): Draft[] {
    for (const script of this.cells.values()) this.open.set(script.id, script);
    return [...this.turnEnded(), ...abandon(this.open, this.skipped)];
  }

  private output(place: RowPlace, id: string, output: unknown): Draft[] {
    const call = take(this.open, id);
    if (!call || this.done.has(id)) return [];
    const waitedFor = call.tool === "wait" && take(this.cells, asId(asFields(unpacked(call.input)).cell_id));
    if (PLUMBING.test(call.tool)) this.skipped.push(WAITING);
    if (waitedFor || call.tool === "exec") return this.script(place, waitedFor || { ...call, id, printed: [] }, output);
    if (PLUMBING.test(call.tool)) return [];
    const failed = /^(?:failed to parse function arguments|\w+ failed: |aborted by user)/.test(asText(output)) || null;
    return this.settle(place, id, { ...call, output, failed }, codexOutput(asText(output)));
  }

  /** `shell` is the state of the command that the call started or polled. */
  private settle(place: RowPlace, id: string, call: RawCall, shell: ShellOutput | undefined): Draft[] {
    if (call.tool === "write_stdin") return this.polled(place, call, shell);
    if (!shell?.process) return this.emit(place, call, id);
    hold(this.running, shell.process, { ...call, place, id, output: shell.text, reported: false });
    return [];
  }

  /** A script gives an event for each of its calls, or one for all of it when they cannot be told apart. */
  private script(place: RowPlace, script: Script, output: unknown): Draft[] {
    const { cell, failed, printed: more } = readScriptOutput(output);
    const printed = script.printed.concat(more);
    if (cell) {
      hold(this.cells, cell, { ...script, printed });
      return [];
    }
    const source = asText(script.input);
    const isItem = ({ tool }: { tool: string }): boolean =>
      tool.startsWith("mcp__") || this.itemised.has(ITEM_TOOLS[tool] ?? tool);
    const named = findScriptCalls(source);
    if (named.length > 0 && named.every(isItem)) return [];
    const calls = readScript(source, { printed, failed });
    const inScript = { ...place, script: script.id };
    if (!calls)
      return this.emit(inScript, { tool: "exec", input: source, output: printed, failed: failed || null }, script.id);
    return calls.flatMap((call, at) => {
      const { output: text, exit_code: code, session_id: process } = asFields(call.output);
      const shell = {
        text: asText(text),
        exitCode: typeof code === "number" ? code : undefined,
        process: asId(process),
      };
      return isItem(call) ? [] : this.settle(inScript, `${script.id}/${at}`, call, shell);
    });
  }

  private polled(place: RowPlace, poll: RawCall, chunk: ShellOutput | undefined): Draft[] {
    this.skipped.push(WAITING);
    const process = asId(asFields(unpacked(poll.input)).session_id);
    const command = this.running.get(process);
    if (!command || !chunk) return [];
    if (command.output.length < MAX_RUNNING_CHARS) command.output += chunk.text;
    if (chunk.exitCode === undefined) return [];
    this.running.delete(process);
    const result = { output: command.output, exit_code: chunk.exitCode };
    return this.emit(place, { tool: command.tool, input: command.input, output: result, failed: null }, command.id);
  }

  private emit(place: RowPlace, raw: RawCall, id: string): Draft[] {
    if (id) hold(this.done, id, true);
    this.open.delete(id);
    return [called(place, raw, id)];
  }
}

/** The name that hooks give: a namespace is run together with the name, except for an MCP server's. */
function toolName({ namespace, name }: Fields): string {
  return asText(namespace).replace(/^(mcp__.*?)(?:__)?$/, "$1__") + asText(name);
}

function endedCall(item: Fields): RawCall | undefined {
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
