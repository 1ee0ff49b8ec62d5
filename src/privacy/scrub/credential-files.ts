/** Files that exist to hold credentials, and their lines inside other text. */
import { isInList } from "./names.ts";
import { findMatches, findMatchesIn, lineBefore, type Span, splitLines } from "./spans.ts";

const NAMES =
  " .envrc .flaskenv .dev.vars .npmrc .yarnrc.yml .pypirc .netrc _netrc .pgpass pgpass.conf .my.cnf .mylogin.cnf" +
  " .htpasswd .git-credentials .dockercfg .s3cfg .boto .vault-token .vault_pass .terraformrc .authinfo .secrets" +
  " .databrickscfg .claude.json kubeconfig auth.json oauth_creds.json accesstokens.json msal_token_cache.json" +
  " auth-profiles.json rclone.conf credentials.db access_tokens.db ";
const EXTENSIONS = " pem key p8 p12 pfx ppk jks keystore kdbx keytab ovpn tfvars tfstate kubeconfig secret ";
const IN_FOLDERS =
  " .kube/config .docker/config.json .mem/settings.json .claude-mem/settings.json gh/hosts.yml glab-cli/config.yml" +
  " .m2/settings.xml .gradle/gradle.properties huggingface/token etc/shadow github-copilot/apps.json ";
const DATA_EXTENSIONS = " json yml yaml toml ini csv txt xml properties ";
const JSON_KEY_FILES = ["clientsecret", "serviceaccount", "firebaseadminsdk"];
const SAMPLES = " example examples sample template tmpl tpl dist defaults schema pub ";
const SOURCE_EXTENSIONS = " ts tsx js jsx mjs cjs py go rs rb java md ";
/** Objects in code that have an `env` property: `process.env` is code, while `prod.env` is a file. */
const ENV_OWNERS = " process meta bun deno os c ctx context this self cmd request req config options opts rails ";

/** Whether none of a file's content may be stored. It runs for every tool call, so it compiles no pattern. */
export function isCredentialFile(path: string): boolean {
  const [name = "", folder = "", above = ""] = path.toLowerCase().replaceAll("\\", "/").split("/").reverse();
  const parts = name.split(".");
  const stem = parts[0] || parts[1] || "";
  const extension = parts.length > 1 ? (parts.at(-1) as string) : "";
  if (name.includes(" ") ? !isInList(EXTENSIONS, extension) : isInList(SOURCE_EXTENSIONS, extension)) return false;
  if (parts.some((part) => isInList(SAMPLES, part.slice(part.replaceAll("_", "-").lastIndexOf("-") + 1)))) return false;
  if (name === ".env" || [".env.", ".env-", ".env_", ".dev.vars."].some((start) => name.startsWith(start))) return true;
  if (extension === "env") return !isInList(ENV_OWNERS, parts.at(-2) as string);
  if (isInList(NAMES, name) || isInList(EXTENSIONS, extension) || isInList(IN_FOLDERS, `${folder}/${name}`))
    return true;
  if (name.includes(".tfvars.") || name.includes(".tfstate.")) return true;
  if (["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].some((start) => name.startsWith(start))) return true;
  if (folder === ".ssh") return name !== "" && !isInList(" config known_hosts authorized_keys ", stem);
  if ((above === "run" && folder === "secrets") || (above === "proc" && name === "environ")) return true;
  if (name === "credentials") return folder.startsWith(".");
  if (!isInList(DATA_EXTENSIONS, extension)) return false;
  const words = stem.replaceAll("-", "").replaceAll("_", "");
  if (["credentials", "serviceaccountkey", "accesskeys"].some((end) => words.endsWith(end))) return true;
  if (isInList(" secret secrets kubeconfig ", words)) return true;
  return extension === "json" && JSON_KEY_FILES.some((part) => words.includes(part));
}

/** Whether the path at `index` stands where content may follow: first on a line, in a diff's header, or written to. */
export function introducesContent(text: string, index: number): boolean {
  const line = lineBefore(text, index);
  const space = line.lastIndexOf(" ");
  if (space < 0 || line.includes(">", space) || line.includes("tee ") || line.startsWith("diff ")) return true;
  const before = line[space - 1] ?? " ";
  return "+-:".includes(before) || (before === ">" && line[space - 2] !== "=");
}

/** What is secret in a line of a credential file: the value in `name=value` or `name: value`, or else all of it. */
function findInLine(text: string, [start, end]: Span): Span[] {
  const nameOrNoValue =
    /^\s*(?:(?:#\s*)?(?:export )?["']?[\w./:@-]{1,200}?["']?[ \t]*(?:=(?![=\s]*$)|: |:$)[ \t]*|(#.*|\[[\w .-]*\]$|[A-Z_]{1,40}=$|[{}[\],]*$))?/;
  const [name = "", noValue] = nameOrNoValue.exec(text.slice(start, end)) ?? [];
  return noValue === undefined ? [[start + name.length, end]] : [];
}

function writesCredentials(line: string): boolean {
  return findMatches(line, /(?:>|\btee(?: -a)? ) ?["']?([^\s"'<>;&|]+)/dg, isCredentialFile).length > 0;
}

/** The lines that `echo` or `printf` write to a credential file. */
function findEchoedLines(text: string, command: Span): Span[] {
  const call = /\b(?:echo|printf) (?:-\w+ )?(?!\\")((?:"[^"]{0,4000}"|'[^']{0,4000}'|[^;&"']){1,4000})/dg;
  const calls = findMatchesIn(text, [command], call, writesCredentials);
  const argument = /"([^"]*)"|'([^']*)'|[>|].*|([^\s"'>|][^"'>|]*[^\s"'>|])/dg;
  return findMatchesIn(text, calls, argument, (part) => !/^[>|]/.test(part)).flatMap((arg) => splitLines(text, arg));
}

/** The values of credential files in grep's output, in a diff, or in a command that writes one. */
export function findCredentialText(text: string): Span[] {
  const lines: Span[] = [];
  let inDiff = false;
  let heredocEnd: string | undefined;
  let echoStart: number | undefined;
  for (const { 0: line, index: start } of text.matchAll(/[^\r\n]+/g)) {
    const end = start + line.length;
    const header = /^(?:diff --git \S+|\+\+\+|---|\*\*\* (?:Add|Update|Delete) File:) "?([^\t"]+)/.exec(line)?.[1];
    if (heredocEnd !== undefined) {
      if (line.trim() === heredocEnd) heredocEnd = undefined;
      else lines.push([start, end]);
    } else if (header) {
      if (header !== "/dev/null") inDiff = isCredentialFile(header);
    } else if (inDiff && "+- ".includes(line[0] as string)) {
      lines.push([start + 1, end]);
    } else {
      inDiff &&= /^(?:@@|index |new |old |deleted |similarity |rename |\\)/.test(line);
      // A hunk's heading repeats a line of the file.
      if (inDiff) lines.push(...findMatchesIn(text, [[start, end]], /^@@[^@]*@@ (.+)/dg));
      const [grepPrefix = "", path] = /^([^\s:]{1,300}?)(?::\d+:|-\d+-|:(?![\s\d]))/.exec(line) ?? [];
      if (path && isCredentialFile(path)) lines.push([start + grepPrefix.length, end]);
      // A quoted argument may go on for some lines before the file is named.
      if (/\b(?:echo|printf) /.test(line)) echoStart = start;
      if (!writesCredentials(line)) continue;
      heredocEnd = /<<-? ?["']?(\w+)/.exec(line)?.[1];
      if (echoStart !== undefined) for (const echoed of findEchoedLines(text, [echoStart, end])) lines.push(echoed);
      echoStart = undefined;
    }
  }
  return lines.flatMap((line) => findInLine(text, line));
}
