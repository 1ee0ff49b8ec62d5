import type { Check } from "../../core/check.ts";
import { clean } from "../../privacy/clean.ts";

/** Sends a made-up secret in several forms down the path that every event takes. */
export default function examine(): Check[] {
  const secret = `${crypto.randomUUID().replaceAll("-", "")}Zq7x`;
  const forms = [
    `<private>${secret}</private>`,
    `SERVICE_TOKEN=${secret}`,
    `postgres://app:${secret}@db/shop`,
    `ghp_${secret}`,
  ];
  const leaks = forms.filter((text) =>
    clean({ kind: "reply", text, time: 0, host: "", session: "", cwd: "" }, {}).text.includes(secret),
  );
  if (leaks.length === 0) return [{ name: "scrubber", status: "ok", detail: "Secret redaction works." }];
  const detail = `A made-up secret was not redacted in ${leaks[0]}. Set disabled to true and install mem again.`;
  return [{ name: "scrubber", status: "fail", detail }];
}
