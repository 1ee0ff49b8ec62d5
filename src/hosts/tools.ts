import type { Call } from "../core/event.ts";

/** A tool call as a host reports it. */
export interface RawCall {
  tool: string;
  input: unknown;
  /** A string, content blocks, or the tool's structured result. */
  output: unknown;
  failed: boolean | null;
}

/** Any host's tool call in the neutral form. Images and other binary blocks are left out. */
export function toolCall(raw: RawCall): { call: Call; text: string } {
  const call: Call = {
    tool: raw.tool,
    action: "other",
    input: JSON.stringify(raw.input),
    files: [],
    failed: raw.failed,
  };
  return { call, text: JSON.stringify(raw.output) };
}
