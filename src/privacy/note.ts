import { plural } from "../core/text.ts";
import { withoutPrivateSpans } from "./scrub/private.ts";
import { scrubAndReport } from "./scrub/scrub.ts";

/** Scrubs text that is saved on purpose. `removed` is a sentence for whoever saved it, when anything was taken out. */
export function scrubNote(typed: string): { text: string; removed?: string } {
  const { text, secrets } = scrubAndReport(typed);
  const privateChars = typed.length - withoutPrivateSpans(typed).length;
  const parts = [
    secrets.length > 0 && "What looked like a secret was replaced with [redacted].",
    privateChars > 0 && `Removed ${plural(privateChars, "character")} marked <private>.`,
  ];
  return { text, removed: parts.filter(Boolean).join(" ") || undefined };
}
