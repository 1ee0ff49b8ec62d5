import type { Tool as Definition } from "@modelcontextprotocol/sdk/types.js";
import { quote } from "../core/frame.ts";
import { clip } from "../core/text.ts";
import { type Arguments, type Parameters, readArguments } from "./parameters.ts";
import type { Caller } from "./scope.ts";

/** Codex cuts a result at about 40,000 characters, and Claude Code replaces one of 50,000 with a stub. */
export const REPLY_BYTES = 24_000;

type Tool = { definition: Definition; call(given: Record<string, unknown>, caller: Caller): Promise<string> };

interface Declaration<Declared extends Parameters> {
  name: string;
  description: string;
  parameters: Declared;
  /** Hosts ask the user before they run a tool that writes. */
  writes?: true;
  run(values: Arguments<Declared>, caller: Caller): string | Promise<string>;
}

export function tool<Declared extends Parameters>(declaration: Declaration<Declared>): Tool {
  const { name, description, parameters, writes, run } = declaration;
  const entries = Object.entries(parameters);
  const required = entries.flatMap(([key, parameter]) => (parameter.required ? key : []));
  const properties = Object.fromEntries(entries.map(([key, { declared }]) => [key, declared]));
  return {
    definition: {
      name,
      description,
      inputSchema: { type: "object", properties, ...(required.length > 0 && { required }) },
      annotations: writes ? { destructiveHint: false, openWorldHint: false } : { readOnlyHint: true },
    },
    async call(given, caller) {
      const { values, ignored } = readArguments(parameters, given);
      const reply = await run(values, caller);
      if (ignored.length === 0) return reply;
      const known = Object.keys(parameters).join(", ");
      return `${reply}\nIgnored: ${clip(quote(ignored.join(", ")), 200)}. The parameters of ${name} are ${known}.`;
    },
  };
}
