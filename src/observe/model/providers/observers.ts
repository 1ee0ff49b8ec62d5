/**
 * The chosen provider and its fallback, as the settings describe them. A key goes only to the provider that it belongs to.
 * Settings do not say which that is, so a key belongs to the provider and address that it was first seen with, and an
 * address left in the file to its first provider.
 */
import { existsSync } from "node:fs";
import { MemError } from "../../../core/errors.ts";
import { expandPath } from "../../../core/paths.ts";
import { hashParts } from "../../../core/text.ts";
import type { Settings } from "../../../settings/all.ts";
import { loadConfig } from "../../../settings/load.ts";
import { observer as OBSERVER_SETTINGS, type ProviderName } from "../../../settings/observer.ts";
import type { Db } from "../../../store/database.ts";
import { readState, writeState } from "../../../store/state.ts";
import { PRESETS } from "./presets.ts";
import type { Endpoint } from "./provider.ts";
import { confirmRoute, explainMissingRoute } from "./route.ts";

const OLLAMA_PORT = "11434";

const FIRST = { model: "model", baseUrl: "baseUrl", apiKey: "apiKey" } as const;
const FALLBACK = { model: "fallbackModel", baseUrl: "fallbackBaseUrl", apiKey: "fallbackApiKey" } as const;

/** The settings that describe one observer. */
type Names = typeof FIRST | typeof FALLBACK;

export interface Observer {
  endpoint: Endpoint;
  names: Names;
  /** In tokens, before anything that an overflow has taught. */
  window: number;
  /** Changes with its settings, so that what was learned of one provider, model or key is not held against another. */
  id: string;
  /** Why it cannot be asked at all. */
  unusable?: string;
  /** Why this process must not ask it, although another may. */
  postponed?: string;
  /** Why its requests carry no key, although one is set. */
  withheld?: string;
}

type Access = Pick<Endpoint, "address" | "key"> & Pick<Observer, "unusable" | "withheld">;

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
  return address ? { address, key: "" } : { address: typed, key: "", unusable };
}

const stateKey = (value: string): string => `observer.owner ${hashParts(value)}`;

/** Whom a key or an address was first seen with. One that is new is `claimant`'s from now on. */
function findOwner(db: Db, value: string, claimant?: string): string | undefined {
  const owner = readState<string>(db, stateKey(value));
  if (!owner && claimant) writeState(db, stateKey(value), claimant);
  return owner ?? claimant;
}

export function clearOwner(db: Db, value: string): void {
  writeState(db, stateKey(value), undefined);
}

function findServer(db: Db, settings: Settings, name: ProviderName, names: Names): Access {
  const preset = PRESETS[name];
  const typed = settings[names.baseUrl];
  const url = URL.parse(typed || (preset.url ?? ""));
  if (!url) return { address: "", key: "", unusable: `it needs an address: \`mem config set ${names.baseUrl} URL\`` };
  const address = url.href.replace(/(?:\/chat\/completions)?\/*$/, "");
  const service = Object.values(PRESETS).find(
    (each) => each.kind === "hosted" && URL.parse(each.url ?? "")?.origin === url.origin,
  );
  const first = typed && loadConfig().sources[names.baseUrl] === "file" ? findOwner(db, typed, name) : name;
  if (first !== name && preset.kind === "hosted" && service !== preset) {
    const unusable = `${names.baseUrl} was set for ${first}. Run \`mem config unset ${names.baseUrl}\`, or \`mem refine --confirm-key\` to send ${name}'s key there`;
    return { address, key: "", unusable };
  }
  const [own, other] = [settings[names.apiKey], settings[(names === FIRST ? FALLBACK : FIRST).apiKey]];
  const claimant = `${name} at ${address.replace(/\/v1$/, "")}`;
  const issuer = Object.values(PRESETS).find(({ keyPrefix }) => keyPrefix?.test(own));
  const foreign = service && issuer && issuer !== service;
  const owner = own && (foreign ? issuer.label : findOwner(db, own, claimant));
  if (owner === claimant) return { address, key: own };
  // The other observer's key serves when both are one provider's.
  const key = other && findOwner(db, other) === claimant ? other : process.env[service?.keyVariable ?? ""]?.trim();
  if (key) return { address, key };
  const cure = foreign ? "" : " If it is right for this one too, run `mem refine --confirm-key`";
  const withheld = owner ? `${names.apiKey} belongs to ${owner}, so it is not sent here.${cure}` : undefined;
  const unusable = `it has no key. Run \`mem config set ${names.apiKey} <key>\`. ${withheld ?? VARIABLE_KEYS}`;
  return { address, key: "", ...(service ? { unusable } : { withheld }) };
}

function describeObserver(db: Db, settings: Settings, name: ProviderName, names: Names): Observer {
  const preset = PRESETS[name];
  const { address, key, ...trouble } =
    preset.kind === "client" ? findClient(settings, name) : findServer(db, settings, name, names);
  const { openrouterSiteUrl: site, openrouterAppName: app } = settings;
  const credits =
    name === "openrouter" ? { ...(site && { "http-referer": site }), ...(app && { "x-title": app }) } : {};
  const model = settings[names.model] || preset.model;
  const usual = URL.parse(address)?.port === OLLAMA_PORT ? PRESETS.ollama.window : preset.window;
  const window = (names === FIRST && settings.modelWindow) || usual;
  return {
    ...trouble,
    postponed: name === "claude" ? explainMissingRoute() : undefined,
    endpoint: { name, model, address, key, headers: credits, timeoutMs: settings.llmTimeoutMs },
    names,
    window,
    id: hashParts(name, model, preset.kind === "client" ? "" : address, key, String(window)),
  };
}

/** None for `builtin`. A mistyped setting is an error here, since its default might send a key or spend money. */
export function listObservers(db: Db, settings: Settings): Observer[] {
  const { provider, fallbackProvider } = settings;
  if (provider === "builtin") return [];
  const about = new RegExp(`\\b(?:${Object.keys(OBSERVER_SETTINGS).join("|")})(?: must be|\\?)`);
  const { problems, unsure } = loadConfig();
  const problem = problems.find((each) => unsure || about.test(each));
  if (problem) throw new MemError(`the observer waits until the settings are mended. ${problem}`);
  const first = describeObserver(db, settings, provider, FIRST);
  return fallbackProvider === "none" ? [first] : [first, describeObserver(db, settings, fallbackProvider, FALLBACK)];
}

export function requireObserver(db: Db, settings: Settings): Observer {
  const [observer] = listObservers(db, settings);
  if (observer) return observer;
  throw new MemError("the provider is builtin, which uses no model. Choose one with `mem config set provider NAME`");
}

/** The user says that the keys and addresses in the settings belong to the providers that are now beside them. */
export function confirmKeys(db: Db, settings: Settings): void {
  for (const names of [FIRST, FALLBACK]) for (const key of [names.apiKey, names.baseUrl]) clearOwner(db, settings[key]);
  confirmRoute();
  listObservers(db, settings);
}
