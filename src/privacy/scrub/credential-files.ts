/** What the gate asks before it keeps a tool's output: does it come from a file or a command that holds credentials? */
import { isCredentialFile } from "./credential-paths.ts";
import { judgeName, listed } from "./names.ts";
import { captured } from "./spans.ts";
import { isPasswordLike } from "./values.ts";

export { isCredentialFile };

/** Programs that name a file without showing it. Any other is taken to show it. */
const SILENT =
  " ls ll stat test [ [[ touch rm mv cp ln chmod chown mkdir wc du file source . cd echo printf realpath dirname" +
  " basename which shasum sha256sum md5sum ssh-add ssh-keygen scp rsync code open direnv dotenv ";
const SILENT_GIT = " add rm mv status commit check-ignore ls-files checkout restore reset update-index tag ";
const WRAPPERS = " sudo time command exec nohup then do else if ! { while ";
/** Their first argument is a pattern or a program, not a file. */
const FILTERS = " grep egrep rg ag jq yq sed awk ";
/** Flags whose file is loaded, written or left out. */
const FILE_FLAGS = " --env-file --exclude --kubeconfig -var-file --var-file --key --cert --cacert -keyout -out > >> ";
/** A program, and the phrases that make it print a secret. */
const PRINTERS: Record<string, string> = {
  gh: "auth token, --show-token, auth status -t",
  glab: "--show-token",
  docker: "compose config",
  git: "credential fill",
  gcloud: "print-access-token, print-identity-token, secrets versions access",
  aws:
    "get-secret-value, get-login-password, export-credentials, configure get, --with-decryption, get-session-token, " +
    "assume-role, create-access-key, get-authorization-token",
  az: "get-access-token, secret show, keys list, create-for-rbac",
  kubectl: "get secret -o, get secrets -o, config view --raw, create token",
  terraform: "state pull, show -json",
  pulumi: "--show-secrets",
  vault: "kv get, read, token create, print token",
  op: "read, item get",
  bw: "get",
  pass: "show",
  security: "find-generic-password, find-internet-password",
  "secret-tool": "lookup",
  heroku: "auth:token, config, config:get",
  doppler: "secrets",
  fly: "auth token",
  npm: "token create",
  rails: "secret, credentials:show",
  sops: "-d, --decrypt, decrypt",
  "ansible-vault": "view",
};

/** Past these a command is not read, and is taken to expose. */
const MAX_NESTING = 4;
const MAX_SCRIPT_CHARS = 200_000;

/** Simple commands as lists of words, with their quotes. A call such as `set(` keeps its bracket, and is no program. */
function simpleCommands(script: string): string[][] {
  let words: string[] = [];
  const commands = [words];
  for (const word of script.match(
    /"[^"\\]*(?:\\[\s\S][^"\\]*)*"?|'[^']*'|>+|\\[\n"']|[\n;|&()`]|[^\s;|&()`<>"']+\(?/g,
  ) ?? []) {
    const separates = "\n;|&()`".includes(word);
    if (!separates && word !== "\\\n") words.push(word);
    if (!separates && !word.endsWith("(")) continue;
    words = [];
    commands.push(words);
  }
  return commands;
}

function isQuoted(word: string): boolean {
  return word[0] === '"' || word[0] === "'";
}

function unquoted(word: string): string {
  if (!isQuoted(word)) return word;
  const inner = word.slice(1, -1);
  return word[0] === '"' && inner.includes("\\") ? inner.replace(/\\(["\\])/g, "$1") : inner;
}

/** `gh` for `C:\bin\GH.exe`. */
function programName(path: string): string {
  const name = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1).toLowerCase();
  return name.endsWith(".exe") || name.endsWith(".cmd") ? name.slice(0, -4) : name;
}

function namesSecret(variable: string): boolean {
  return variable !== "PWD" && judgeName(variable) !== undefined;
}

function printsVariable(program: string, args: string[], isSecret: (variable: string) => boolean): boolean {
  if (program === "printenv") return args.length === 0 || args.some(isSecret);
  if (program === "set") return args.length === 0;
  // PowerShell lists variables as a drive, and prints one that stands alone.
  const listing = args.find((arg) => arg.toLowerCase().startsWith("env:"))?.slice(4);
  if (listing !== undefined) return listing.length <= 1 || listing.includes("*") || isSecret(listing);
  if (program.startsWith("$env:")) return args[0] !== "=" && isSecret(program.slice(5).toUpperCase());
  if (program.includes("::getenvironmentvariables")) return true;
  if (listed(" env export declare ", program)) return args.every((arg) => listed(" -p -x -0 ", arg));
  if (listed(" docker kubectl podman ssh ", program)) return listed(" env printenv ", args.at(-1) ?? "");
  const line = args.join(" ");
  if (!listed(" echo printf write-output write-host ", program) || args.includes(">") || args.includes(">>"))
    return false;
  // `${NAME:+set}` tells only whether there is a value.
  return (
    (line.includes("$") || line.includes("%")) &&
    captured(line, /\$\{?(?:env:)?(\w+)\b(?!:?\+)|%(\w+)%/dgi, isSecret).length > 0
  );
}

function printsFile(program: string, args: string[]): boolean {
  let awaitsPattern = listed(FILTERS, program);
  let previous = "";
  for (const arg of args) {
    const flag = arg.includes("=") ? arg.slice(0, arg.indexOf("=")) : previous;
    const isPattern = awaitsPattern && arg[0] !== "-";
    previous = arg;
    if (isPattern) awaitsPattern = false;
    if (isPattern || listed(FILE_FLAGS, flag) || (program === "ssh" && flag === "-i")) continue;
    if (flag === "-e" && args[0]?.startsWith("dotenv")) continue;
    // `HEAD:.env` and `host:.env` name files too, and a glob reaches them.
    const path = arg.slice(Math.max(arg.lastIndexOf(":"), arg.indexOf("=")) + 1);
    if (isCredentialFile(path.replaceAll("*", "")) || path.endsWith(".ssh/*") || path.endsWith(".aws/*")) return true;
  }
  return false;
}

function printsSecret(words: string[]): boolean {
  for (const word of words) {
    const tool = word.includes("/") && word !== words[0] ? word : programName(unquoted(word));
    if (!Object.hasOwn(PRINTERS, tool)) continue;
    const flags = words.map((word) => (word.startsWith("-o") || word.startsWith("--output") ? "-o" : word));
    return (
      PRINTERS[tool]?.split(", ").some((phrase) => phrase.split(" ").every((word) => flags.includes(word))) ?? false
    );
  }
  return false;
}

function isSilent(program: string, subcommand: string, passesFiles: boolean): boolean {
  if (program === "find") return !passesFiles;
  if (program === "git") return listed(SILENT_GIT, subcommand);
  return program === "gh" ? listed(" pr issue ", subcommand) : listed(SILENT, program);
}

function exposes(script: string, depth: number): boolean {
  if (depth > MAX_NESTING || script.length > MAX_SCRIPT_CHARS) return true;
  const passesFiles = script.includes("-exec") || script.includes("xargs");
  let sourced = false;
  for (const words of simpleCommands(script)) {
    const args: string[] = [];
    for (const word of words) {
      const leads = args.length === 0 && (listed(WRAPPERS, word) || (word.includes("=") && !isQuoted(word)));
      if (!leads) args.push(unquoted(word));
    }
    const path = args.shift() ?? "";
    const program = programName(path);
    const silent = isSilent(program, args[0] ?? "", passesFiles);
    // Once a credential file is loaded, any variable may come from it.
    sourced ||= listed(" source . ", program) && isCredentialFile(args[0] ?? "");
    if (printsVariable(program, args, sourced ? (): boolean => true : namesSecret) || printsSecret(words)) return true;
    if (!silent && printsFile(program, args)) return true;
    // In code such as `open(".env")` the file stands where a program would.
    if (isQuoted(words[0] ?? "") && isCredentialFile(path)) return true;
    const runsText = !silent && !listed(FILTERS, program);
    for (const word of words) {
      const isScript =
        isQuoted(word) &&
        (runsText
          ? word.includes(" ") || word.includes("(") || word.toLowerCase().includes("$env:")
          : word.includes("$("));
      if (isScript && exposes(unquoted(word), depth + 1)) return true;
    }
  }
  return false;
}

/** A one-line program such as `node -e 'console.log(process.env.API_KEY)'`. */
function logsVariable(command: string): boolean {
  if (!command.includes("env")) return false;
  const logged = /(?:log|print|puts)\((?:process\.env|os\.environ|os\.getenv)(?:\.get)?[.[(\\"']{0,3}(\w*)/dg;
  return captured(command, logged, (variable) => variable === "" || namesSecret(variable)).length > 0;
}

/** A here-document is data, unless an interpreter reads it. */
function withoutDocuments(command: string): string {
  if (!command.includes("<<")) return command;
  let closer: string | undefined;
  const lines = command.split("\n").filter((line) => {
    if (closer !== undefined) {
      if (line.trim() === closer) closer = undefined;
      return false;
    }
    if (/\b(?:cat|tee|git|gh|apply_patch)\b/.test(line)) closer = /[^<]<<-? ?["']?([A-Za-z_]\w*)/.exec(line)?.[1];
    return true;
  });
  return lines.join("\n");
}

/** Whether a shell command may print the content of a credential file, or a secret with no name beside it. */
export function exposesCredentials(command: string): boolean {
  const script = withoutDocuments(command);
  return exposes(script, 0) || logsVariable(script);
}

/** A command that names a secret and prints one word, as `terraform output -raw db_password` does. */
export function printedNamedSecret(command: string, output: string): boolean {
  const word = output.length <= 200 ? output.trim() : "";
  if (word.length < 6 || word.includes(" ") || word.includes("\n") || command.length > 500) return false;
  const isSecretName = (name: string): boolean => (judgeName(name) ?? "possible") !== "possible";
  // A name that is assigned to is the command's input.
  const names = command.match(/(?<![\w$-])[\w.]+(?![\w=:-])/g) ?? [];
  return names.some(isSecretName) && isPasswordLike(word.replace(/^"(.*)"$/, "$1")) && !command.includes("git ");
}
