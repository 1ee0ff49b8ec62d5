/** Splits a command line into steps, and says what each is for. A command after a pipe is no step of its own. */
import { enterFolder, parseShell, type ShellCommand } from "../../core/shell.ts";

/** `look` only reads, `print` echoes, `change` alters files or processes, `inline` is a throwaway script. */
type StepKind = keyof typeof KINDS | "install" | "look" | "print" | "change" | "inline" | "other";

export interface Step extends ShellCommand {
  kind: StepKind;
  /** The program and its task, such as `npm test`. It is the same however the command was typed. */
  name: string;
  /** The other arguments, without flags that only change how much is printed. */
  options: string[];
}

const words = (list: string): Set<string> => new Set(list.split(/\s+/));

const READERS =
  words(`ls cat bat head tail less sed awk nl grep egrep rg ag find fd tree wc pwd which type command whoami
  stat file diff cmp du df ps pgrep lsof env printenv set date sleep wait sort uniq cut tr jq yq xxd od strings man open
  test [ true false exit read trap mem tee cd pushd popd git`);
const WRITERS = words("mv cp rm rmdir mkdir touch chmod chown ln kill pkill killall export unset source . patch xattr");
const GIT_CHANGES = words("add commit push pull checkout switch merge rebase reset restore stash mv rm revert apply");
const INTERPRETERS = words("python node bun deno ruby perl php tsx bash sh zsh");
/** Programs whose first operand names the task. */
const RUNNERS = words(`npm pnpm yarn bun deno make just task mise rake gradle gradlew mvn mvnw turbo nx cargo go dotnet
  mix swift flutter dart composer rails pip uv poetry bundle brew apt-get playwright xcodegen zig sbt bazel`);
const FLAGS_WITH_VALUE = words("-C -F -f -w --filter --prefix --cwd --dir --workspace --directory");
/** The program, script or target itself is missing, as opposed to failing for the state of the code. */
export const NOT_FOUND =
  /command not found|: not found$|sh:.* no such file|missing script|no rule to make|(?:script|command) "\S+" not found/im;
/** An option or variable that makes a check pass by turning it off, or overrides a refusal. */
export const SKIPPING_OPTION =
  /no-(?:verify|check|gpg)|skip|ignore|exclude|deselect|NoTests|insecure|trusted-host|--force|HUSKY|UNAUTHORIZED|ssl.?verify|SSL_NO|strict-ssl| -x test/i;
export const QUIET_FLAG =
  /^(?:-[vqsx]+|--(?:verbose|quiet|silent|no-color|no-header)?|--?(?:count|tb|reporter|timeout)=.*)$/;

/** The words in the name of a program, script or task that give its kind. The first row that matches decides. */
const KINDS = {
  test: words("test tests pytest unittest jest vitest mocha rspec phpunit ctest nextest tox nox e2e bats"),
  types: words("typecheck tsc tsgo mypy pyright"),
  format: words("format fmt prettier black gofmt rustfmt"),
  lint: words("lint eslint oxlint clippy vet ruff biome flake8 pylint rubocop shellcheck staticcheck"),
  deploy: words("deploy release publish"),
  generate: words("generate codegen migrate seed"),
  build: words("build compile make xcodebuild ninja pdflatex latexmk"),
  check: words("check verify validate ci precommit"),
  start: words("start serve dev runserver uvicorn"),
};
const CHECKS = words("test lint types check build format");
const INSTALLS = words("install i add sync tidy get restore download");

export const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** The index of the word that names the task or script, or 0 when the program does one thing. */
function findTaskIndex(program: string, args: string[]): number {
  if (!RUNNERS.has(program) && !INTERPRETERS.has(program) && program !== "git" && program !== "gh") return 0;
  const isTask = (word: string, index: number): boolean =>
    index > 0 && !/^(?:-|\w+=|run$)/.test(word) && !FLAGS_WITH_VALUE.has(args[index - 1] ?? "");
  return Math.max(0, args.findIndex(isTask));
}

function classify(program: string, task: string, { words: args, writes }: ShellCommand): StepKind {
  const has = (pattern: RegExp): boolean => args.some((word) => pattern.test(word));
  if (WRITERS.has(program) || (program === "git" && GIT_CHANGES.has(task))) return "change";
  if (/^(?:sed|perl)$/.test(program) && has(/^-\w?i/)) return "change";
  if (program === "echo" || program === "printf" || READERS.has(program) || !program) {
    if (writes.some((file) => !/^\/(?:dev|tmp)\//.test(file))) return "change";
    return READERS.has(program) || !program ? "look" : "print";
  }
  if (has(/^--(?:help|version|list|collect-only|dry-run|no-run)$/)) return "other";
  if (INTERPRETERS.has(program) && (args.length === 1 || /^-[cepr]?$/.test(args[1] ?? ""))) return "inline";
  if (RUNNERS.has(program) && (INSTALLS.has(task) || /^(?:npm ci|go mod|uv pip)$/.test(`${program} ${task}`)))
    return "install";
  const named = program === "git" || program === "gh" ? "" : task || program;
  const parts = named.toLowerCase().split(/[^a-z\d]+/);
  const [kind = "other"] = Object.entries(KINDS).find(([, names]) => parts.some((part) => names.has(part))) ?? [];
  const onlyFormats = kind === "lint" && (has(/^(?:--fix|--write|format)$/) || parts.includes("fix"));
  return onlyFormats ? "format" : (kind as StepKind);
}

/** @example readSteps("cd web && npm run test -- -q")[1] // { kind: "test", name: "npm test", options: [], … } */
export function readSteps(line: string): Step[] {
  const commands = parseShell(line).filter(({ piped }) => !piped);
  return commands.map((command) => {
    const program = baseName(command.words[0] ?? "").replace(/^(python|pip)[\d.]+$/, "$1");
    const at = findTaskIndex(program, command.words);
    const task = at > 0 ? baseName(command.words[at] ?? "") : "";
    const args = command.words.filter((_, index) => index > 0 && index !== at);
    const options = args.filter((word) => word !== "run" && !QUIET_FLAG.test(word));
    // `sh deploy.sh` gets the same name as `./deploy.sh`.
    const name = /^(?:ba|z)?sh$/.test(program) && task ? task : `${program} ${task}`.trim();
    const gitFolder = program === "git" && command.words[1] === "-C" && command.words[2];
    const folder = gitFolder ? enterFolder(command.folder, gitFolder) : command.folder;
    return { ...command, folder, kind: classify(program, task, command), name, options };
  });
}

/** Whether a step does more than read, print or move files, so that an error in the output may be its own. */
export const doesWork = ({ kind }: Step): boolean => kind !== "look" && kind !== "print" && kind !== "change";

/** Whether a step passes or fails by the state of the code. */
export const isCheck = ({ kind }: Step): boolean => CHECKS.has(kind);

export const hasOption = ({ options }: Step, pattern: RegExp): boolean => options.some((each) => pattern.test(each));

/** The command as one would type it at the project's root. */
export function toCommandAtRoot({ folder, text }: Pick<Step, "folder" | "text">): string {
  return folder ? `cd ${/\s/.test(folder) ? `"${folder}"` : folder} && ${text}` : text;
}
