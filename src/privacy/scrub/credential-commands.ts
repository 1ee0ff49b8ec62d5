/** Shell commands whose output may be a secret, and so is not stored. */
import { isCredentialFile } from "./credential-files.ts";
import { isInList, judgeName } from "./names.ts";
import { findMatches } from "./spans.ts";
import { isPasswordLike } from "./values.ts";

/** Programs that name a file without showing it. Any other is taken to show it. */
const NOT_PRINTING =
  " ls ll stat test [ [[ touch rm mv cp ln chmod chown mkdir wc du file source . cd echo printf realpath dirname" +
  " basename which shasum sha256sum md5sum ssh-add ssh-keygen scp rsync code open direnv dotenv ";
const NOT_PRINTING_GIT = " add rm mv status commit check-ignore ls-files checkout restore reset update-index tag ";
/** Programs whose first argument is a pattern or a program, not a file. */
const FILTERS = " grep egrep rg ag jq yq sed awk ";
/** Flags whose file is loaded, written or left out. */
const FILE_FLAGS = " --env-file --exclude --kubeconfig -var-file --var-file --key --cert --cacert -keyout -out ";
/** Programs that can print a secret, and the arguments that make them do so. Commas separate the alternatives. */
const SECRET_PRINTERS: Record<string, string> = {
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

/** A suspect script that is nested deeper, or is longer and names a credential file, is withheld without parsing. */
const MAX_NESTING = 4;
const MAX_SCRIPT_CHARS = 20_000;

/** `gh` for `C:\bin\GH.exe`. */
function readProgramName(path: string): string {
  const name = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1).toLowerCase();
  return name.endsWith(".exe") || name.endsWith(".cmd") ? name.slice(0, -4) : name;
}

const namesSecret = (variable: string): boolean => variable !== "PWD" && judgeName(variable) !== undefined;

function printsVariable(program: string, args: string[], isSecret: (variable: string) => boolean): boolean {
  if (program === "printenv") return args.length === 0 || args.some(isSecret);
  if (program === "set") return args.length === 0;
  // PowerShell lists variables as a drive, and prints one that stands alone.
  const listing = args.find((arg) => arg.toLowerCase().startsWith("env:"))?.slice(4);
  if (listing !== undefined) return listing.length <= 1 || listing.includes("*") || isSecret(listing);
  if (program.startsWith("$env:")) return args[0] !== "=" && isSecret(program.slice(5).toUpperCase());
  if (isInList(" env export declare ", program)) return args.every((arg) => isInList(" -p -x -0 ", arg));
  if (isInList(" docker kubectl podman ssh sudo ", program)) return isInList(" env printenv ", args.at(-1) ?? "");
  const line = args.join(" ");
  if (!isInList(" echo printf write-output write-host ", program)) return false;
  // `${NAME:+set}` tells only whether there is a value.
  const mayExpand = line.includes("$") || line.includes("%");
  return mayExpand && findMatches(line, /\$\{?(?:env:)?(\w+)\b(?!:?\+)|%(\w+)%/dgi, isSecret).length > 0;
}

/** Whether an argument names a credential file, also as `HEAD:.env`, `host:.env` or a glob. */
function namesCredentials(word: string): boolean {
  const path = word.slice(Math.max(word.lastIndexOf(":"), word.indexOf("=")) + 1);
  return isCredentialFile(path.replaceAll("*", "")) || path.endsWith(".ssh/*") || path.endsWith(".aws/*");
}

function printsFile(program: string, args: string[]): boolean {
  const patternAt = isInList(FILTERS, program) ? args.findIndex((arg) => arg[0] !== "-") : -1;
  return args.some((arg, at) => {
    const flag = arg.includes("=") ? arg.slice(0, arg.indexOf("=")) : (args[at - 1] ?? "");
    const loadsFile = (flag === "-i" && program === "ssh") || (flag === "-e" && args[0]?.startsWith("dotenv"));
    return at !== patternAt && !loadsFile && !isInList(FILE_FLAGS, flag) && namesCredentials(arg);
  });
}

function runsSecretPrinter(words: string[]): boolean {
  const flags = words.map((word) => (word.startsWith("-o") || word.startsWith("--output") ? "-o" : word));
  const hasPhrase = (phrase: string): boolean => phrase.split(" ").every((word) => flags.includes(word));
  return words
    .map(readProgramName)
    .some((tool) => Object.hasOwn(SECRET_PRINTERS, tool) && SECRET_PRINTERS[tool]?.split(", ").some(hasPhrase));
}

function printsNoFile(program: string, subcommand: string, passesFiles: boolean): boolean {
  if (program === "find") return !passesFiles;
  if (program === "git") return isInList(NOT_PRINTING_GIT, subcommand);
  return program === "gh" ? isInList(" pr issue ", subcommand) : isInList(NOT_PRINTING, program);
}

function mayPrintSecret(script: string, depth: number): boolean {
  // Most commands name nothing of interest, and so do not load the parser.
  const roughWords = script.match(/[^\s"'`;|&()<>]+/g) ?? [];
  const isVariable = (word: string): boolean =>
    isInList(" env printenv set export declare ", word) || word.includes("$") || word[0] === "%" || /env:/i.test(word);
  const namesFile = roughWords.some(namesCredentials);
  if (!namesFile && !roughWords.some(isVariable) && !runsSecretPrinter(roughWords)) return false;
  if (depth > MAX_NESTING || (script.length > MAX_SCRIPT_CHARS && namesFile)) return true;
  const { parseShell } = require("../../core/shell.ts") as typeof import("../../core/shell.ts");
  const passesFiles = script.includes("-exec") || script.includes("xargs");
  let sourced = false;
  // A POSIX shell would drop the backslashes of a Windows path, and stop at PowerShell's `& program`.
  const posix = script.replace(/(?<=[\w:.~])\\(?=[\w.])/g, "/").replace(/(?<=^|[;\n] ?)& /g, "");
  for (const { words, writes } of parseShell(posix)) {
    const [program, args] = [readProgramName(words[0] ?? ""), words.slice(1)];
    const harmless = printsNoFile(program, args[0] ?? "", passesFiles);
    // Once a credential file is loaded, any variable may come from it.
    sourced ||= isInList(" source . ", program) && isCredentialFile(args[0] ?? "");
    if (writes.length === 0 && printsVariable(program, args, sourced ? (): boolean => true : namesSecret)) return true;
    if (runsSecretPrinter(words) || (!harmless && printsFile(program, args))) return true;
    const scripts = harmless || isInList(FILTERS, program) ? [] : args.filter((arg) => /[ (]|\$env:/i.test(arg));
    if (scripts.some((inner) => mayPrintSecret(inner, depth + 1))) return true;
  }
  return false;
}

/** Finds reads that parsed words do not show: `< .env`, `open(".env")` or `console.log(process.env.API_KEY)`. */
function readsInCode(command: string): boolean {
  if (!command.includes("(") && !command.includes("<")) return false;
  const logged = /(?:log|print|puts)\((?:process\.env|os\.environ|os\.getenv)(?:\.get)?[.[(\\"']{0,3}(\w*)/dg;
  const opened = /(?:[^<]< ?["']?|\w\(\\?["'])([^\s"'\\<>;|&)]+)/dg;
  const isSecret = (variable: string): boolean => variable === "" || namesSecret(variable);
  if (command.includes("::GetEnvironmentVariables")) return true;
  return findMatches(command, opened, isCredentialFile).length + findMatches(command, logged, isSecret).length > 0;
}

/** Drops the here-documents that are data. One that an interpreter reads stays, and is parsed as commands. */
function dropHeredocs(command: string): string {
  if (!command.includes("<<")) return command;
  const kept: string[] = [];
  let heredocEnd: string | undefined;
  for (const line of command.split("\n")) {
    if (heredocEnd === undefined) {
      kept.push(line);
      if (/\b(?:cat|tee|git|gh|apply_patch)\b/.test(line)) heredocEnd = /[^<]<<-? ?["']?([A-Za-z_]\w*)/.exec(line)?.[1];
    } else if (line.trim() === heredocEnd) heredocEnd = undefined;
  }
  return kept.join("\n").replaceAll("<<", "");
}

/** Whether a shell command may print the content of a credential file, or a secret with no name beside it. */
export function exposesCredentials(command: string): boolean {
  const script = dropHeredocs(command);
  return mayPrintSecret(script, 0) || readsInCode(script);
}

/** A command that names a secret and prints one word, as `terraform output -raw db_password` does. */
export function printedNamedSecret(command: string, output: string): boolean {
  const word = output.length <= 200 ? output.trim() : "";
  if (word.length < 6 || word.includes(" ") || word.includes("\n") || command.length > 500) return false;
  const isSecretName = (name: string): boolean => (judgeName(name) ?? "possible") !== "possible";
  // Only the last command counts. Its program, as in `pwd`, and names that it assigns to, say nothing of its output.
  const commands = command.trim().split(/[|;\n]|&&/);
  const last = commands.at(-1)?.trim() ?? "";
  const names = last.match(/(?<=[^\w$-])[\w.]+(?![\w=:-])/g) ?? [];
  return names.some(isSecretName) && isPasswordLike(word.replace(/^"(.*)"$/, "$1")) && !command.includes("git ");
}
