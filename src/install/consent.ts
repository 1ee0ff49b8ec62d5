/** Codex and Hermes run a hook only once the user has approved it. mem reads that approval and never grants it. */
import { dirname, join } from "node:path";
import { resolveLinks } from "../core/user-files.ts";
import { asFields, asObjects } from "../hosts/loose.ts";
import { findEntry, readSettings } from "./entries.ts";
import type { Consent, Part, SettingsPart } from "./parts.ts";

export const CODEX_CONSENT: Consent = {
  how: 'Codex skips hooks until you trust them: start `codex`, and at "Hooks need review" review and trust those of mem.',
  // Codex stores trust by the hook's position, with a hash of the hook after its defaults are filled in.
  isGiven(part, entry) {
    const data = readSettings(part);
    const [, event = "", group = 0, , handler = 0] = findEntry(data, entry)?.path ?? [];
    const { matcher, hooks } = asFields(data?.hooks?.[event]?.[group]);
    const event_name = `${event}`.replace(/\B[A-Z]/g, "_$&").toLowerCase();
    const hook = { async: false, ...asFields(hooks?.[handler]) };
    const identity = { event_name, matcher, hooks: [hook] };
    const sortedKeys = Object.keys({ ...identity, ...hook }).sort();
    const hash = `sha256:${Bun.CryptoHasher.hash("sha256", JSON.stringify(identity, sortedKeys), "hex")}`;
    const folder = dirname(part.file);
    const states = readSettings({ file: join(folder, "config.toml") })?.hooks?.state;
    return [part.file, join(resolveLinks(folder), "hooks.json")]
      .map((file) => states?.[`${file}:${event_name}:${group}:${handler}`])
      .some((state) => state?.trusted_hash === hash && state.enabled !== false);
  },
};

export const HERMES_CONSENT: Consent = {
  how: "Hermes skips hooks until you allow them: start `hermes` in a terminal, and answer yes for each hook of mem.",
  isGiven(part, { path, value }) {
    if (readSettings(part)?.hooks_auto_accept === true) return true;
    const allowed = readSettings({ file: join(dirname(part.file), "shell-hooks-allowlist.json") })?.approvals;
    return asObjects(allowed).some((one) => one.event === path.at(-1) && one.command === asFields(value).command);
  },
};

/** Instructions for approving each of these parts' hooks that the user has not approved yet. */
export function listMissingConsent(parts: Part[]): string[] {
  const isWaiting = (part: SettingsPart): boolean => part.entries.some((entry) => !part.consent?.isGiven(part, entry));
  return parts.flatMap((part) => ("entries" in part && part.consent && isWaiting(part) ? [part.consent.how] : []));
}
