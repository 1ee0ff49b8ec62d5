/** Codex and Hermes run a hook only once the user has approved it. mem reads that approval and never grants it. */
import { dirname, join } from "node:path";
import { resolveLinks } from "../core/user-files.ts";
import { asBlocks, asFields, asList } from "../hosts/loose.ts";
import { findEntry, readSettings, valueAt } from "./entries.ts";
import type { Consent, Entry, Part, SettingsPart } from "./parts.ts";

/** Codex keys its trust on a hook's position, and ties it to a hash of the hook with its defaults filled in. */
function codexTrusts(part: SettingsPart, entry: Entry): boolean {
  const data = readSettings(part);
  const [, event = "", group = 0, , handler = 0] = findEntry(data, entry)?.path ?? [];
  const { matcher, hooks } = asFields(valueAt(data, ["hooks", event, group]));
  const event_name = `${event}`.replace(/\B[A-Z]/g, "_$&").toLowerCase();
  const hook = { async: false, ...asFields(asList(hooks)[Number(handler)]) };
  const identity = { event_name, matcher, hooks: [hook] };
  const sortedKeys = Object.keys({ ...identity, ...hook }).sort();
  const hash = `sha256:${Bun.CryptoHasher.hash("sha256", JSON.stringify(identity, sortedKeys), "hex")}`;
  const folder = dirname(part.file);
  const states = asFields(valueAt(readSettings({ file: join(folder, "config.toml") }), ["hooks", "state"]));
  return [part.file, join(resolveLinks(folder), "hooks.json")]
    .map((file) => asFields(states[`${file}:${event_name}:${group}:${handler}`]))
    .some((state) => state.trusted_hash === hash && state.enabled !== false);
}

function hermesAllows(part: SettingsPart, { path, value }: Entry): boolean {
  if (valueAt(readSettings(part), ["hooks_auto_accept"]) === true) return true;
  const allowlist = readSettings({ file: join(dirname(part.file), "shell-hooks-allowlist.json") });
  const approvals = asBlocks(valueAt(allowlist, ["approvals"]));
  return approvals.some(({ event, command }) => event === path.at(-1) && command === asFields(value).command);
}

export const CODEX_CONSENT: Consent = {
  given: codexTrusts,
  how: 'Codex skips hooks until you trust them: start `codex`, and at "Hooks need review" review and trust those of mem.',
};

export const HERMES_CONSENT: Consent = {
  given: hermesAllows,
  how: "Hermes skips hooks until you allow them: start `hermes` in a terminal, and answer yes for each hook of mem.",
};

/** How to approve the hooks among these parts that still wait for it. */
export function listMissingConsent(parts: Part[]): string[] {
  return parts.flatMap((part) => {
    if (!("entries" in part) || !part.consent) return [];
    const { given, how } = part.consent;
    return part.entries.every((entry) => given(part, entry)) ? [] : [how];
  });
}
