import type { Check } from "../../core/check.ts";
import { clean } from "../../privacy/clean.ts";

/** Sends a made-up secret in several forms down the path that every event takes. */
export default function examine(): Check[] {
  const canary = `${crypto.randomUUID().replaceAll("-", "")}Zq7x`;
  const forms = [
    `<private>${canary}</private>`,
    `SERVICE_TOKEN=${canary}`,
    `postgres://app:${canary}@db/shop`,
    `ghp_${canary}`,
  ];
  const leaks = forms.filter((text) =>
    clean({ kind: "reply", text, time: 0, host: "", session: "", cwd: "" }, {}).text.includes(canary),
  );
  return [
    leaks.length === 0
      ? { name: "scrubber", status: "ok", detail: `A canary was caught in all ${forms.length} forms.` }
      : {
          name: "scrubber",
          status: "fail",
          detail: `A canary got through as ${leaks[0]}. Set disabled to true and install mem again.`,
        },
  ];
}
