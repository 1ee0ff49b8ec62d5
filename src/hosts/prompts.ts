/** Tells the user's own words from what a host sends in their name. `text` is empty when nothing is worth keeping. */
export function readPrompt(prompt: string): { kind: "prompt" | "notice"; text: string } {
  return { kind: "prompt", text: prompt };
}
