/** T3 Code has no hooks of its own. It runs other hosts, each instance with a folder that it may choose. */
import type { HostName } from "../hosts/hosts.ts";
import { asFields, asList, asText } from "../hosts/loose.ts";
import { folder } from "../hosts/places.ts";
import { readSettings } from "./entries.ts";

export const t3Home = folder("~/.t3", "T3CODE_HOME");

const DRIVERS: Record<string, { host: HostName; variable?: string }> = {
  claudeAgent: { host: "claude-code", variable: "CLAUDE_CONFIG_DIR" },
  codex: { host: "codex", variable: "CODEX_HOME" },
  opencode: { host: "opencode" },
  cursor: { host: "cursor" },
  pi: { host: "pi" },
};

export function t3Instances(): { host: HostName; folder?: string }[] {
  const { providers, providerInstances } = asFields(readSettings({ file: t3Home("userdata", "settings.json") }));
  // These two exist until the settings say otherwise.
  const stock = ["claudeAgent", "codex"].map((driver) => {
    const config = asFields(asFields(providers)[driver]);
    return [driver, { driver, config, enabled: config.enabled }];
  });
  return Object.values({ ...Object.fromEntries(stock), ...asFields(providerInstances) }).flatMap((instance) => {
    const { driver, config, enabled, environment } = asFields(instance);
    const known = DRIVERS[asText(driver)];
    if (!known?.host || enabled === false) return [];
    const variable = asList(environment)
      .map(asFields)
      .find(({ name }) => name === known.variable);
    const moved = known.variable && (asText(asFields(config).homePath) || asText(variable?.value));
    return [{ host: known.host, folder: moved || undefined }];
  });
}
