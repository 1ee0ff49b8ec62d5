/**
 * The chosen provider and its fallback, as the settings describe them. A key goes only to the provider that owns it.
 * The settings do not say who that is, so the owner of a key, or of an address in the file, is the provider that it was
 * first seen with.
 */
import { existsSync } from "node:fs";
import { MemError } from "../../../core/errors.ts";
import { expandPath } from "../../../core/files.ts";
import { hashParts } from "../../../core/text.ts";
import type { Settings } from "../../../settings/all.ts";
import { loadConfig } from "../../../settings/load.ts";
import { observer as OBSERVER_SETTINGS } from "../../../settings/observer.ts";
import { MODEL_PROVIDERS, PRESETS, type Preset, type ProviderName } from "../../../settings/presets.ts";
import { saveSettings } from "../../../settings/save.ts";
import type { Db } from "../../../store/database.ts";
import { readState, writeState } from "../../../store/state.ts";
import { confirmRoute, explainMissingRoute } from "./route.ts";

const HOSTED = MODEL_PROVIDERS.filter((name) => PRESETS[name].kind === "hosted");
const OLLAMA_PORT = "11434";
const FIRST = { model: "model", baseUrl: "baseUrl", apiKey: "apiKey" } as const;
const FALLBACK = { model: "fallbackModel", baseUrl: "fallbackBaseUrl", apiKey: "fallbackApiKey" } as const;

type SettingNames = typeof FIRST | typeof FALLBACK;

interface Access {
  /** The base URL, or a client's executable. */
  address: string;
  /** Absent when it has none, or none that it owns. */
  key?: string;
  /** Why it cannot be asked at all. */
  unusable?: string;
  /** Why its requests carry no key, although one is set. */
  withheld?: string;
}

/** A provider's preset with the user's settings laid over it. */
export interface Observer extends Preset, Access {
  db: Db;
  settings: Settings;
  settingNames: SettingNames;
  name: ProviderName;
  /** Changes with its settings, so that what was learned of one provider, model or key is not held against another. */
  id: string;
  /** Why this process must not ask it, although another may. */
  postponed?: string;
}

const VARIABLE_KEYS =
  "A key in a variable reaches only a `mem drain` that you run yourself, not the ones that hooks start";

export function findClient(settings: Settings, name: ProviderName): Access {
  const setting = name === "claude" ? "claudeCodePath" : "codexPath";
  const typed = settings[setting] || (name === "claude" && process.env.CLAUDE_CODE_PATH) || name;
  // A host that was started from a desktop may not have the user's PATH.
  const places = /[\\/]/.test(typed)
    ? [expandPath(typed)]
    : [Bun.which(typed) ?? "", ...[".local/bin", ".claude/local"].map((dir) => expandPath(`~/${dir}/${typed}`))];
  const address = places.find((path) => existsSync(path));
  const unusable = `${typed} was not found. Install it, or run \`mem config set ${setting} PATH\``;
  return address ? { address } : { address: typed, unusable };
}

const ownerKey = (value: string): string => `observer.owner ${hashParts(value)}`;
const clearOwner = (db: Db, value: string): void => writeState(db, ownerKey(value), undefined);

/** The owner of a key or an address. If it has none yet, that is `claimant` from now on. */
function findOwner(db: Db, value: string, claimant?: string): string | undefined {
  const owner = readState<string>(db, ownerKey(value));
  if (!owner && claimant) writeState(db, ownerKey(value), claimant);
  return owner ?? claimant;
}

function findServer(db: Db, settings: Settings, name: ProviderName, names: SettingNames): Access {
  const [preset, typed] = [PRESETS[name], settings[names.baseUrl]];
  const url = URL.parse(typed || (preset.url ?? ""));
  if (!url) return { address: "", unusable: `it needs an address: \`mem config set ${names.baseUrl} URL\`` };
  const address = url.href.replace(/(?:\/chat\/completions)?\/*$/, "");
  // The hosted service that this address is on, whichever provider is named.
  const service = HOSTED.find((each) => URL.parse(PRESETS[each].url ?? "")?.origin === url.origin);
  const setFor = typed && loadConfig().sources[names.baseUrl] === "file" ? findOwner(db, typed, name) : name;
  if (setFor !== name && preset.kind === "hosted" && service !== name) {
    const unusable = `${names.baseUrl} was set for ${setFor}. Run \`mem config unset ${names.baseUrl}\`, or \`mem refine --confirm-key\` to send ${name}'s key there`;
    return { address, unusable };
  }
  const [own, other] = [settings[names.apiKey], settings[(names === FIRST ? FALLBACK : FIRST).apiKey]];
  const claimant = `${name} at ${address.replace(/\/v1$/, "")}`;
  const issuer = HOSTED.find((each) => PRESETS[each].keyPrefix?.test(own));
  const isForeign = service && issuer && issuer !== service;
  const owner = own && (isForeign ? PRESETS[issuer].label : findOwner(db, own, claimant));
  if (owner === claimant) return { address, key: own };
  // The other observer's key serves when both use one provider, and otherwise the service's usual variable.
  if (other && findOwner(db, other) === claimant) return { address, key: other };
  const key = service && process.env[`${service.toUpperCase()}_API_KEY`]?.trim();
  if (key) return { address, key };
  const cure = isForeign ? "" : " If it is right for this one too, run `mem refine --confirm-key`";
  const withheld = owner ? `${names.apiKey} belongs to ${owner}, so it is not sent here.${cure}` : undefined;
  const unusable = `it has no key. Run \`mem config set ${names.apiKey} <key>\`. ${withheld ?? VARIABLE_KEYS}`;
  return service ? { address, unusable } : { address, withheld };
}

function makeObserver(db: Db, settings: Settings, name: ProviderName, settingNames: SettingNames): Observer {
  const preset = PRESETS[name];
  const access = preset.kind === "client" ? findClient(settings, name) : findServer(db, settings, name, settingNames);
  const model = settings[settingNames.model] || preset.model;
  const usual = URL.parse(access.address)?.port === OLLAMA_PORT ? PRESETS.ollama.window : preset.window;
  const window = (settingNames === FIRST && settings.modelWindow) || usual;
  const id = hashParts(name, model, preset.kind === "client" ? "" : access.address, access.key ?? "", String(window));
  const postponed = name === "claude" ? explainMissingRoute() : undefined;
  return { ...preset, ...access, db, settings, settingNames, name, model, window, id, postponed };
}

/** None for `builtin`. A mistyped setting is an error here, since its default might send a key or spend money. */
export function listObservers(db: Db, settings: Settings): Observer[] {
  const { provider, fallbackProvider } = settings;
  if (provider === "builtin") return [];
  const about = new RegExp(`\\b(?:${Object.keys(OBSERVER_SETTINGS).join("|")})(?: must be|\\?)`);
  const { problems, unsure } = loadConfig();
  const problem = problems.find((each) => unsure || about.test(each));
  if (problem) throw new MemError(`the observer waits until the settings are mended. ${problem}`);
  const first = makeObserver(db, settings, provider, FIRST);
  return fallbackProvider === "none" ? [first] : [first, makeObserver(db, settings, fallbackProvider, FALLBACK)];
}

export function requireObservers(db: Db, settings: Settings): [Observer, ...Observer[]] {
  const [first, ...others] = listObservers(db, settings);
  if (first) return [first, ...others];
  throw new MemError("the provider is builtin, which uses no model. Choose one with `mem config set provider NAME`");
}

/** For `--confirm-key`: makes the providers that are now chosen the owners of the keys and addresses, and trusts the route. */
export function confirmKeys(db: Db, settings: Settings): void {
  confirmRoute();
  for (const name of ["apiKey", "baseUrl", "fallbackApiKey", "fallbackBaseUrl"] as const)
    clearOwner(db, settings[name]);
  // Listing the observers records each chosen provider as the owner of its key and address.
  listObservers(db, settings);
}

type ProviderSettings = Partial<Pick<Settings, "model" | "baseUrl" | "apiKey">>;

/** Saves the provider, with the details that were typed for it. Returns why it cannot be used yet, if it cannot. */
export function chooseProvider(db: Db, name: Settings["provider"], details: ProviderSettings = {}): string | undefined {
  const before = loadConfig({});
  // This records the old provider as the owner of its key, so that the new one is not sent it.
  if (before.problems.length === 0) listObservers(db, before.settings);
  const replaced = before.settings.provider !== name && before.settings.provider !== "builtin";
  saveSettings({ ...(replaced && { model: undefined }), provider: name, ...details });
  for (const value of Object.values(details)) clearOwner(db, value);
  const { settings, problems } = loadConfig();
  return problems[0] ?? listObservers(db, settings)[0]?.unusable;
}
