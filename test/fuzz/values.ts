/** Seeded values and damage for the fuzz tests. `random` is from `seeded`. */
import { fill, TOKEN_EXAMPLES } from "../privacy/scrub/examples.ts";

export const SECRETS = [fill(TOKEN_EXAMPLES.GitHub).text, "Initech4471"];

const TEXTS = [
  ...[
    "",
    " ",
    "\n",
    "\r\n",
    "\0",
    "\ud83d",
    "\ufeff",
    "\x1b[31m",
    "数据库迁移",
    "😀",
    "\\",
    '"',
    "'",
    "`",
    "(",
    "{",
    "%",
  ],
  ...["__proto__", "constructor", "../..", "~", "C:\\src\\a.ts", "src/a.ts", ".env", "-1", '{"a":[1]}', "[1]"],
  ...["npm test", "cd", "git commit -m 'x'", "cat <<EOF", "Exit code 1", "error: a.c:1: no", "[main 1a2b3c4] x"],
  ...["Always use tabs.", "We decided to drop it because it was slow.", "TODO:", "- [ ] x", "```", "| a | b |"],
  ...["*** Begin Patch\n*** Add File: a\n+x\n*** End Patch", "<system-reminder>", "</system-reminder>"],
  ...["<command-name>/x</command-name>", "<task-notification>", "[mem:begin]", "[mem:end]", "password:"],
  ` ${SECRETS[0]} `,
  ` <private>${SECRETS[1]}</private> `,
];

export const pick = (choices, random) => choices[Math.floor(random() * choices.length)];

const several = (random, make) => Array.from({ length: Math.floor(random() * 4) }, make);

export const anyText = (random) =>
  [pick(TEXTS, random), ...several(random, () => pick(TEXTS, random))].join(pick(["", " ", "\n"], random));

export function anyValue(random) {
  const roll = random();
  if (roll < 0.45) return anyText(random);
  if (roll < 0.6) return {};
  if (roll < 0.7) return several(random, () => anyValue(random));
  return roll < 0.85 ? undefined : pick([null, true, false, 0, -1, 1.5, 1e300], random);
}

/** The bytes of a text, with some cut out, repeated or overwritten. */
export function damagedBytes(text, random, wounds = 2) {
  let bytes = Buffer.from(text);
  for (let wound = 0; wound < wounds; wound++) {
    const at = Math.floor(random() * bytes.length);
    const end = at + Math.floor(random() ** 3 * 200) + 1;
    const noise = Buffer.from(several(random, () => random() * 256));
    const middle = pick([noise, Buffer.alloc(0), Buffer.concat(Array(2).fill(bytes.subarray(at, end)))], random);
    bytes = Buffer.concat([bytes.subarray(0, at), middle, bytes.subarray(end)]);
  }
  return bytes;
}
