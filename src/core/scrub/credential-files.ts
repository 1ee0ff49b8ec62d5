/** What the gate asks before it keeps a tool's output: does it come from a file or a command that holds credentials? */
import { isCredentialFile } from "./credential-paths.ts";
import { listed, suspicionOf } from "./names.ts";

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
/** A program, and words that make it print a secret. */
const PRINTERS: Record<string, string[]> = {
  gh: ["auth token", "--show-token", "auth status -t"],
  glab: ["--show-token"],
  git: ["credential fill"],
  gcloud: ["print-access-token", "print-identity-token", "secrets versions access"],
  aws: [
    "get-secret-value",
    "get-login-password",
    "export-credentials",
    "configure get",
    "--with-decryption",
    "get-session-token",
    "assume-role",
    "create-access-key",
    "get-authorization-token",
  ],
  az: ["get-access-token", "secret show", "keys list", "create-for-rbac"],
  kubectl: ["get secret -o", "get secrets -o", "config view --raw", "create token"],
  vault: ["kv get", "read", "token create", "print token"],
  op: ["read", "item get"],
  bw: ["get"],
  pass: ["show"],
  security: ["find-generic-password", "find-internet-password"],
  "secret-tool": ["lookup"],
  heroku: ["auth:token", "config", "config:get"],
  doppler: ["secrets"],
  fly: ["auth token"],
  npm: ["token create"],
  sops: ["-d", "--decrypt", "decrypt"],
  "ansible-vault": ["view"],
};

/** Simple commands as lists of words, with their quotes. */
function simpleCommands(script: string): string[][] {
  const commands: string[][] = [[]];
  for (const word of script.match(/"(?:[^"\\]+|\\[\s\S]){0,4000}"?|'[^']*'|>>?|\\\n|[\n;|&()`]|[^\s;|&()`<>"']+/g) ??
    []) {
    if ("\n;|&()`".includes(word)) commands.push([]);
    else if (word !== "\\\n") commands.at(-1)?.push(word);
  }
  return commands;
}

function isQuoted(word: string): boolean {
  return word[0] === '"' || word[0] === "'";
}

function namesSecret(variable: string): boolean {
  return variable !== "PWD" && suspicionOf(variable) !== undefined;
}

function printsVariable(program: string, args: string[]): boolean {
  if (program === "printenv") return args.length === 0 || args.some(namesSecret);
  if (listed(" env set export declare ", program))
    return args.every((arg) => listed(" -p -x -0 ", arg)) && (program !== "set" || args.length === 0);
  if (!listed(" echo printf write-output write-host ", program) || args.includes(">") || args.includes(">>"))
    return false;
  return [...args.join(" ").matchAll(/\$\{?(?:env:)?(\w+)(:?\+)?/g)].some(
    ([, name = "", onlyIfSet]) => !onlyIfSet && namesSecret(name),
  );
}

function printsFile(program: string, args: string[]): boolean {
  if (program === "find" && !args.includes("-exec")) return false;
  const pattern = listed(FILTERS, program) ? args.findIndex((arg) => arg[0] !== "-") : -1;
  return args.some((arg, at) => {
    const [flag = "", value] = arg.split("=");
    const previous = args[at - 1]?.replace("=", "") ?? "";
    if (
      at === pattern ||
      listed(FILE_FLAGS, flag) ||
      listed(FILE_FLAGS, previous) ||
      (program === "ssh" && previous === "-i")
    )
      return false;
    const path = value ?? arg;
    // `HEAD:.env` and `host:.env` name files too, and a glob reaches them.
    const plain = path.slice(path.lastIndexOf(":") + 1);
    return isCredentialFile(plain.replaceAll("*", "")) || plain.endsWith(".ssh/*") || plain.endsWith(".aws/*");
  });
}

/** Past these a command is not read, and is taken to expose. */
const MAX_NESTING = 4;
const MAX_SCRIPT_CHARS = 200_000;

function exposes(script: string, depth: number): boolean {
  if (depth > MAX_NESTING || script.length > MAX_SCRIPT_CHARS) return true;
  return simpleCommands(script).some((words) => {
    const first = words.findIndex((word) => !listed(WRAPPERS, word) && !word.includes("="));
    const [path = "", ...args] = words
      .slice(Math.max(0, first))
      .map((word) => (isQuoted(word) ? word.slice(1, -1) : word));
    const program = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
    const silent =
      listed(SILENT, program) ||
      (program === "git" && listed(SILENT_GIT, args[0] ?? "")) ||
      (program === "gh" && listed(" pr issue ", args[0] ?? ""));
    if (printsVariable(program, args) || printsSecret(words)) return true;
    if (!silent && printsFile(program, args)) return true;
    // In code such as `open(".env")` the file stands where a program would.
    if (isQuoted(words[0] ?? "") && isCredentialFile(path)) return true;
    if (listed(" docker kubectl podman ssh ", program) && listed(" env printenv ", args.at(-1) ?? "")) return true;
    const runs = !silent && !listed(FILTERS, program);
    return words.some(
      (word) =>
        isQuoted(word) && (runs ? /[ (]/.test(word) : word.includes("$(")) && exposes(word.slice(1, -1), depth + 1),
    );
  });
}

function printsSecret(words: string[]): boolean {
  const has = (word: string): boolean =>
    words.some(
      (other) => other === word || (word === "-o" && (other.startsWith("-o") || other.startsWith("--output"))),
    );
  const tool = words.find((word) => Object.hasOwn(PRINTERS, word));
  return PRINTERS[tool ?? ""]?.some((phrase) => phrase.split(" ").every(has)) ?? false;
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
  return exposes(withoutDocuments(command), 0);
}
