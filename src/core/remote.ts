/** One address for a git remote, however it is spelled. Git and SSH are never run, because every hook asks. */
import { globSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { readText } from "./files.ts";
import { expandPath } from "./paths.ts";

/** `scheme://user@host:port/path`, `user@host:path`, or `host/path` as mem prints it. */
const REMOTE =
  /^(?:[a-z+]+:\/\/(?:[^/]*@)?([^/:]+)(?::\d*)?\/|(?:[^/]*@)?([^/:\\]{2,}):(?!\/\/)|(\w[\w.-]*)\/)([^?#]*)/i;
const PUBLIC_FORGE = /^(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|dev\.azure\.com)\//;

/** Applied in order, to an address in lower case. */
const SPELLINGS: [RegExp, string][] = [
  // SSH on port 443, and the usual names for a second account.
  [/^(?:(?:alt)?ssh\.(github|gitlab)\.com|(github|gitlab)\.com[-_]\w+|(github)[-_]\w+)\//, "$1$2$3.com/"],
  // Azure DevOps: over SSH, under its older name, and where the repository is named as its project.
  [/^(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com\/v3\/([^/]+\/[^/]+)/, "dev.azure.com/$1/_git"],
  [/^([^/.]+)\.visualstudio\.com\/(?:defaultcollection\/)?/, "dev.azure.com/$1/"],
  [/^(dev\.azure\.com\/[^/]+)\/_git\/([^/]+)$/, "$1/$2/_git/$2"],
  // Bitbucket Server over HTTPS.
  [/^(?!git(?:hub|lab)\.com\/)([^/]+)(?:\/bitbucket|\/stash)?\/scm\//, "$1/"],
];

const trimAddress = (address: string): string => address.replace(/\/+/g, "/").replace(/(\/?\.git)?\/?$/, "");
const respell = (address: string): string =>
  SPELLINGS.reduce((text, [from, to]) => text.replace(from, to), trimAddress(address.toLowerCase()));

/** A configuration file of git or SSH, with the files that it includes put in their place. */
function readConfig(file: string, depth = 0): string {
  const include = (_: string, path: string): string =>
    globSync(path.startsWith("~") ? expandPath(path) : resolve(dirname(file), path))
      .map((included) => readConfig(included, depth + 1))
      .join("\n");
  const text = readText(file) ?? "";
  return depth < 3 ? text.replace(/^[ \t]*(?:include[ \t]|path[ \t]*=)[ \t]*"?([^"\r\n]+)"?/gim, include) : text;
}

/** Git's `url.<base>.insteadOf`, where the longest prefix wins. */
function applyInsteadOf(url: string, repositoryConfig: string): string {
  const files = [
    expandPath("~/.gitconfig"),
    join(expandPath(process.env.XDG_CONFIG_HOME || "~/.config"), "git/config"),
  ];
  const config = [...files.map((file) => readConfig(file)), repositoryConfig].join("\n");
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

function parseAddress(url: string, resolveHost = (host: string): string => host): string | undefined {
  const [, withScheme, scpLike, bare, path] = REMOTE.exec(url) ?? [];
  const host = withScheme ?? scpLike ?? bare;
  return host && respell(`${/^https?:/i.test(url) ? host : resolveHost(host)}/${path}`);
}

function resolveRemote(typed: string, repositoryConfig: string): string {
  const url = typed.trim();
  const written = parseAddress(url);
  if (!written) return trimAddress(url.replace(/^file:\/\//, ""));
  if (PUBLIC_FORGE.test(written)) return written;
  const expanded = applyInsteadOf(url.replace(/^([\w-]+)\//, "$1:"), repositoryConfig);
  const resolved = parseAddress(expanded, resolveSshAlias) ?? written;
  // A full host name that leads to a mirror or an IP address still names the repository on other machines.
  return /^[^/.]+\//.test(written) || PUBLIC_FORGE.test(resolved) ? resolved : written;
}

/** Such as `github.com/acme/shop`. An address that it returned, or a glob of one, can be given again. */
export const normaliseRemote = (url: string): string => resolveRemote(url, "");

/** The address of `origin`, or else of the first remote. */
export function readRemote(gitDir: string, checkout: string): string | undefined {
  const config = readText(join(gitDir, "config")) ?? "";
  const remotes = [...config.matchAll(/^\s*\[remote "([^"\n]+)"\][^[]*?^\s*url\s*=\s*"?([^"\r\n]+)/gm)];
  const url = (remotes.find((remote) => remote[1] === "origin") ?? remotes[0])?.[2];
  // `../api.git` names a different repository from each checkout.
  return url && resolveRemote(url.startsWith(".") ? resolve(checkout, url) : url, config);
}
