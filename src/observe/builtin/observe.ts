import type { Turn } from "../../core/event.ts";
import type { Notes, Observation } from "../../core/memory.ts";
import { clip, oneLine } from "../../core/text.ts";

/** What is worth remembering of one turn. */
export function observe({ events }: Turn): Notes {
  const prompt = events.find((event) => event.kind === "prompt");
  const reply = events.findLast((event) => event.kind === "reply");
  const request = clip(oneLine(prompt?.text ?? ""), 300);
  const completed = clip(oneLine(reply?.text ?? ""), 300);
  const files = [...new Set(events.flatMap(({ call }) => (call?.action === "edit" ? call.files : [])))];
  const blank = { facts: [], narrative: "", concepts: [], files: [] };
  const observations: Observation[] = [];
  if (reply && files.length > 0) {
    const title = clip(completed, 220);
    observations.push({
      ...blank,
      role: "outcome",
      type: "change",
      title,
      files,
      evidence: [reply.id],
      provenance: "agent",
      weight: 0.5,
    });
  }
  for (const { id, call, text } of events) {
    if (call?.action !== "run") continue;
    for (const [line, name] of [...text.matchAll(/^([A-Z][A-Z0-9_]+)=\S{1,120}$/gm)].slice(0, 5)) {
      const title = `${line} (printed by \`${clip(oneLine(call.input), 60)}\`)`;
      observations.push({
        ...blank,
        role: "value",
        type: "discovery",
        title,
        evidence: [id],
        provenance: "tool",
        weight: 0.85,
        subject: `value:${name}`,
      });
    }
  }
  return { observations, summary: { request, investigated: "", learned: "", completed, nextSteps: "" }, resolved: [] };
}
