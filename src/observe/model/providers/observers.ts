/** The chosen provider and its fallback, as the settings describe them. */
import { existsSync } from "node:fs";
import { MemError } from "../../../core/errors.ts";
import { expandPath } from "../../../core/paths.ts";
import { digestOf } from "../../../core/text.ts";
import type { Settings } from "../../../settings/all.ts";
import { loadConfig } from "../../../settings/load.ts";
import { observer as OBSERVER_SETTINGS, type ProviderName } from "../../../settings/observer.ts";
import type { Db } from "../../../store/database.ts";
import { chooseKey, clearOwner, findOwner, findService } from "./keys.ts";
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

function findServer(db: Db, settings: Settings, name: ProviderName, names: Names): Access {
  const preset = PRESETS[name];
  const typed = settings[names.baseUrl];
  const url = URL.parse(typed || (preset.url ?? ""));
  if (!url) return { address: "", key: "", unusable: `it needs an address: \`mem config set ${names.baseUrl} URL\`` };
  const address = url.href.replace(/(?:\/chat\/completions)?\/*$/, "");
  const service = findService(address);
  const first = typed && loadConfig().sources[names.baseUrl] === "file" ? findOwner(db, typed, name) : name;
  if (first !== name && preset.kind === "hosted" && service !== preset) {
    const unusable = `${names.baseUrl} was set for ${first}. Run \`mem config unset ${names.baseUrl}\`, or \`mem refine --confirm-key\` to send ${name}'s key there`;
    return { address, key: "", unusable };
  }
  const otherKey = settings[(names === FIRST ? FALLBACK : FIRST).apiKey];
  const setting = names.apiKey;
  const chosen = chooseKey(db, { provider: name, url: address, setting, key: settings[setting], otherKey });
  if (chosen.key || !service) return { address, key: chosen.key, withheld: chosen.key ? undefined : chosen.withheld };
  const missing = `it has no key. Run \`mem config set ${names.apiKey} <key>\`. ${chosen.withheld ?? VARIABLE_KEYS}`;
  return { address, key: "", unusable: missing };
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
    id: digestOf(name, model, preset.kind === "client" ? "" : address, key, String(window)),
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
