import { SUMMARY_FIELDS, type Summary } from "./memory.ts";
import { oneLine } from "./text.ts";

const LABELS: Summary = {
  request: "Request",
  investigated: "Investigated",
  learned: "Learned",
  completed: "Completed",
  nextSteps: "Next steps",
};

/** A summary as a memory holds it: the request as its title, and one labelled line for each part as its text. */
export function summaryContent(summary: Summary): { type: string; title: string; text: string } {
  const lines = SUMMARY_FIELDS.flatMap((field) =>
    summary[field] ? `${LABELS[field]}: ${oneLine(summary[field])}` : [],
  );
  return { type: "summary", title: oneLine(summary.request || summary.completed), text: lines.join("\n") };
}

export function parseSummary(text: string): Summary {
  const lines = text.split("\n");
  const part = (label: string): string =>
    lines.find((line) => line.startsWith(`${label}: `))?.slice(label.length + 2) ?? "";
  return Object.fromEntries(SUMMARY_FIELDS.map((field) => [field, part(LABELS[field])])) as Summary;
}
