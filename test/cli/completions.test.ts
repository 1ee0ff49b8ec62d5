/** Each shell is started on a terminal, and Tab is pressed in it. */
import { expect, test } from "bun:test";
import { dirname } from "node:path";
import { complete } from "../../src/cli/commands/completions.ts";
import { program } from "../../src/cli/program.ts";
import { testWith } from "../support/needs.ts";
import { MEM, sandbox } from "../support/sandbox.ts";

/** What is typed, and the arguments that `mem` gets when Tab and Enter follow. */
const CASES = [
  ["timel", "timeline"],
  ["search --all", "search --all-projects"],
  ["search cart --order ne", "search cart --order newest"],
  ["search --order=ol", "search --order=oldest"],
  ["search --limit 5 --js", "search --limit 5 --json"],
  ["search car", "search car"],
  ["install -y codex herm", "install -y codex hermes"],
  ["install --provider openr", "install --provider openrouter"],
  ["config uns", "config unset"],
  ["config --json set contextBud", "config --json set contextBudget"],
  ["todos do", "todos done"],
  ["outline car", "outline cart.ts"],
  ["unfold cart.ts car", "unfold cart.ts car"],
  ["import old", "import old log.jsonl"],
  ["import claude-m", "import claude-mem"],
  ["completions fi", "completions fish"],
];

const RECORD = 'mem() { echo "$*" >> ~/typed; }';
const SHELLS = {
  bash: ["bash", ".bashrc", `eval "$(mem completions bash)"; ${RECORD}`],
  zsh: ["zsh", ".zshrc", `autoload -U compinit; compinit -u; source <(mem completions zsh); ${RECORD}`],
  "zsh, from fpath": [
    "zsh",
    ".zshrc",
    `mem completions zsh > ~/_mem; fpath=(~ $fpath); autoload -U compinit; compinit -u; ${RECORD}`,
  ],
  fish: [
    "fish",
    ".config/fish/config.fish",
    'mem completions fish | source; function mem; echo "$argv" >> ~/typed; end',
  ],
};

for (const [name, [shell, file, setup]] of Object.entries(SHELLS)) {
  testWith(Bun.which(shell), shell)(`${name} completes commands, options, values and files`, async () => {
    const box = sandbox({ PATH: `${dirname(MEM)}:${process.env.PATH}`, TERM: "dumb" });
    box.write(file, `${setup}\ntouch ~/typed\n`);
    // Without this folder, fish starts reading every manual page in the background.
    box.write(".local/share/fish/generated_completions/none", "");
    for (const path of ["cart.ts", "old log.jsonl"]) box.write(`shop/${path}`, "");
    const child = Bun.spawn([shell, "-i"], { cwd: box.cwd, env: box.env, terminal: { cols: 200, rows: 50 } });
    const typed = async () =>
      (
        await Bun.file(`${box.home}/typed`)
          .text()
          .catch(() => undefined)
      )
        ?.split("\n")
        .slice(0, -1);
    try {
      for (const [index, [line]] of CASES.entries()) {
        while ((await typed())?.length !== index) await Bun.sleep(5);
        child.terminal.write(`mem ${line}\t\n`);
      }
      while ((await typed()).length < CASES.length) await Bun.sleep(5);
    } finally {
      child.kill("SIGKILL");
      child.terminal.close();
    }
    expect(await typed()).toEqual(CASES.map(([, completed]) => completed));
  });
}

test("every command and option is offered, and an unknown shell is refused", async () => {
  const box = sandbox();
  const offered = await box.ok(["completions", "bash", "--", ""]);
  for (const { name, options } of (await program()).commands) {
    expect(offered).toContain(`${name}\t`);
    const flags = (await complete([name, "-"])).join();
    expect(options.filter(({ rawName }) => !flags.includes(/--[\w-]+/.exec(rawName)[0]))).toEqual([]);
  }
  expect(await box.mem(["completions", "csh"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("bash, zsh, fish"),
  });
});
