/** One address for a git remote, however it is spelled. Every hook needs it, so git and SSH are never run. */
import { basename, dirname, join, resolve } from "node:path";
import { attempt } from "./errors.ts";
import { expandPath, listDir, readText } from "./files.ts";

/** `scheme://user@host:port/path`, `user@host:path`, or `host/path` as mem prints it. */
const REMOTE =
  /^(?:[a-z+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d*)?\/|(?:[^/]*@)?([^/:\\]{2,}):(?!\/\/)|(\w[\w.-]*)\/)([^?#]*)/i;
const PUBLIC_FORGES = ["github.com/", "gitlab.com/", "bitbucket.org/", "codeberg.org/", "dev.azure.com/"];

/** Applied in order. A pattern is tried only on an address that contains `word`, since compiling one slows a hook. */
const SPELLINGS: [word: string, from: RegExp, to: string][] = [
  // SSH on port 443, and the usual names for a second account.
  ["git", /^(?:(?:alt)?ssh\.(github|gitlab)\.com|(github|gitlab)\.com[-_]\w+|(github)[-_]\w+)\//, "$1$2$3.com/"],
  // Azure DevOps: over SSH, under its older name, and where the repository is named as its project.
  ["/v3/", /^(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com\/v3\/([^/]+\/[^/]+)/, "dev.azure.com/$1/_git"],
  [".visualstudio", /^([^/.]+)\.visualstudio\.com\/(?:defaultcollection\/)?/, "dev.azure.com/$1/"],
  ["/_git/", /^(dev\.azure\.com\/[^/]+)\/_git\/([^/]+)$/, "$1/$2/_git/$2"],
  // Azure's names may contain spaces, which its SSH addresses need not escape.
  [" ", /(?<=^dev\.azure\.com\/.*) /g, "%20"],
  // Bitbucket Server over HTTPS.
  ["/scm/", /^(?!git(?:hub|lab)\.com\/)([^/]+)(?:\/bitbucket|\/stash)?\/scm\//, "$1/"],
];

const isOnPublicForge = (address: string): boolean => PUBLIC_FORGES.some((host) => address.startsWith(host));
const trimAddress = (address: string): string => address.replace(/\/+/g, "/").replace(/(\/?\.git)?\/?$/, "");

/** A configuration file of git or SSH, with the files that it includes put in their place. */
function readConfig(file: string, depth = 0): string {
  const include = (_: string, name: string): string => {
    const path = name.startsWith("~") ? expandPath(name) : resolve(dirname(file), name);
    const matches = listDir(dirname(path)).filter((other) => new Bun.Glob(basename(path)).match(other));
    return matches.map((other) => readConfig(join(dirname(path), other), depth + 1)).join("\n");
  };
  const text = readText(file) ?? "";
  if (depth > 2 || !text.toLowerCase().includes("include")) return text;
  return text.replace(/^[ \t]*(?:include[ \t]|path[ \t]*=)[ \t]*"?([^"\r\n]+)"?/gim, include);
}

/** Git's `url.<base>.insteadOf`, where the longest prefix wins. */
function applyInsteadOf(url: string, repositoryConfig: string): string {
  const files = ["~/.gitconfig", `${process.env.XDG_CONFIG_HOME || "~/.config"}/git/config`];
  const config = [...files.map((file) => readConfig(expandPath(file))), repositoryConfig].join("\n");
  if (!config.includes("[url")) return url;
  let [prefix, base] = ["", ""];
  for (const [, to = "", section = ""] of config.matchAll(/^\s*\[url "([^"\n]+)"\]([^[]*)/gim)) {
    for (const [, from = ""] of section.matchAll(/^\s*insteadOf\s*=\s*"?([^"\s]+)/gim))
      if (url.startsWith(from) && from.length > prefix.length) [prefix, base] = [from, to];
  }
  return base + url.slice(prefix.length);
}

function resolveSshAlias(alias: string): string {
  for (const block of readConfig(expandPath("~/.ssh/config")).split(/^\s*(?=(?:Host|Match)[\s=])/im)) {
    const patterns = /^Host[\s=]+(.*)/i.exec(block)?.[1]?.split(/\s+/) ?? [];
    const name = /^\s*HostName[\s=]+"?([^"\s]+)/im.exec(block)?.[1];
    if (name && patterns.some((pattern) => !pattern.startsWith("!") && new Bun.Glob(pattern).match(alias)))
      return name.replaceAll("%h", alias);
  }
  return alias;
}

function parseAddress(url: string, resolveHost?: (host: string) => string): string | undefined {
  const [, withScheme, scpLike, bare, path] = REMOTE.exec(url) ?? [];
  const host = withScheme ?? scpLike ?? bare;
  if (!host) return undefined;
  const address = trimAddress(
    `${resolveHost && !url.startsWith("http") ? resolveHost(host) : host}/${path}`.toLowerCase(),
  );
  if (address.startsWith("github.com/")) return address;
  return SPELLINGS.reduce((text, [word, from, to]) => (text.includes(word) ? text.replace(from, to) : text), address);
}

function resolveRemote(typed: string, repositoryConfig: string): string {
  const url = typed.trim();
  const written = parseAddress(url);
  if (!written) return trimAddress(url.replace(/^file:\/\//, ""));
  if (isOnPublicForge(written)) return written;
  const isAlias = !written.split("/")[0]?.includes(".");
  const spelled = isAlias ? url.replace(/^([\w-]+)\//, "$1:") : url;
  // A sandbox may forbid reading ~/.ssh.
  const resolved = attempt(() => parseAddress(applyInsteadOf(spelled, repositoryConfig), resolveSshAlias)) ?? written;
  // Keep a full host name even if it resolves to a mirror or an IP address: other machines know the repository by it.
  return isAlias || isOnPublicForge(resolved) ? resolved : written;
}

/** Returns an address such as `github.com/acme/shop`. Such an address, or a glob of one, is also valid input. */
export const normaliseRemote = (url: string): string => resolveRemote(url, "");

/** The address of `origin`, or else of the first remote. */
export function readRemote(gitDir: string, checkout: string): string | undefined {
  const config = readText(join(gitDir, "config")) ?? "";
  const remotes = [...config.matchAll(/^\s*\[remote "([^"\n]+)"\][^[]*?^\s*url\s*=\s*"?([^"\r\n]+)/gm)];
  const url = (remotes.find((remote) => remote[1] === "origin") ?? remotes[0])?.[2];
  // `../api.git` names a different repository from each checkout.
  return url && resolveRemote(url.startsWith(".") ? resolve(checkout, url) : url, config);
}
