import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { RULES } from "../../../src/privacy/scrub/rules.ts";
import { hasPrivateSpan, scrub } from "../../../src/privacy/scrub/scrub.ts";
import { PREFIXED_FORMATS, TOKEN_FORMATS } from "../../../src/privacy/scrub/token-formats.ts";
import { CONTEXT_EXAMPLES, fill, RULE_EXAMPLES, SURROUNDINGS, TOKEN_EXAMPLES } from "./examples.ts";

function check(template, seed = 1) {
  const { text, scrubbed } = fill(template, seed);
  expect(scrub(text)).toBe(scrubbed);
}

describe("private spans", () => {
  test.each([
    ["a<private>x</private>b", "ab"],
    ["a<private>x<private>y</private>z</private>b", "ab"],
    ["a<private>x\ny", "a"],
    ["a<Private>x</Private>b", "ab"],
    ["PKey<Private> a<private>x</private>b", "PKey<Private> ab"],
    ["a <private>x `</private>` y</private>b", "a b"],
    ["a<PRIVATE>x</Private>b", "ab"],
    ['a< private why="pay" >x</ private >b', "ab"],
    ["a<private note>x</private>b", "ab"],
    ["cut off</private>b<private>x</private>c", "bc"],
    ["a<private>x</private>y</private>b", "ab"],
    ["a<pri<private>x</private>vate>y", "a"],
    [String.raw`a\u003cprivate\u003ex\u003c/private\u003eb`, "ab"],
    [String.raw`a<private>x<\/private>b`, "ab"],
  ])("%j", (text, kept) => {
    expect(scrub(text)).toBe(kept);
    expect(hasPrivateSpan(text)).toBe(true);
  });

  test.each([
    "ssh -i <private key> host",
    "<private-ip>",
    "private int x;",
    "a<private />b",
    "Signing takes a PKey<Private> loaded from KMS",
    "expected `&PKey<Private>`, found `Key::<Private>`",
    "Wrap it in `<private>` and `</private>` to hide it",
    "The <private> tag hides text",
  ])("%j has none", (text) => {
    expect(scrub(text)).toBe(text);
    expect(hasPrivateSpan(text)).toBe(false);
  });
});

describe("secrets", () => {
  test.each(PREFIXED_FORMATS)("every prefix of a token that is %s", (_, prefixes) => {
    for (const prefix of prefixes.split(" ")) check(`see «${prefix}{a48}» here`);
  });
  test("every other format has an example", () => {
    const examples = Object.values(TOKEN_EXAMPLES).map((template) => fill(template).text);
    const isTried = ([, prefixes]) =>
      prefixes.split(" ").some((prefix) => examples.some((text) => text.includes(prefix)));
    expect(TOKEN_FORMATS.filter((format) => !isTried(format))).toEqual([]);
  });
  test.each(Object.keys(TOKEN_EXAMPLES))("%s", (name) => {
    for (const surround of Object.values(SURROUNDINGS)) {
      for (let seed = 0; seed < 5; seed++) check(surround(TOKEN_EXAMPLES[name]), seed);
    }
  });
  test.each(Object.keys(RULE_EXAMPLES))("%s", (name) => check(RULE_EXAMPLES[name]));
  test("every rule finds the secret of an example", () => {
    const examples = Object.values(RULE_EXAMPLES).map((template) => fill(template));
    const isTried = ({ find }) =>
      examples.some(({ text, secrets }) => find(text).some((span) => secrets.includes(text.slice(...span))));
    expect(RULES.filter((rule) => !isTried(rule))).toEqual([]);
  });
  test.each(CONTEXT_EXAMPLES)("%j", (template) => check(template));
  test.each(CONTEXT_EXAMPLES.filter((example) => !example.includes("\x1b")))("%j inside a JSON string", (template) =>
    check(JSON.stringify({ output: `${template}\n` })),
  );
  test.each(["\x1b[1;31m", "q%3D", "\\u003d", "name_", "a/b/"])("a token after %j", (before) =>
    check(before + TOKEN_EXAMPLES.GitHub),
  );
});

describe("ordinary text is kept", () => {
  test.each([
    "commit {h40}",
    "sha256:{h64} sha512-{b86}==",
    "id: {h8}-{h4}-{h4}-{h4}-{h12}",
    "BUILD_TAG={a24} PORT=3000",
    "max_tokens: 4096, input_tokens=123456, MAX_TOKENS=100000",
    "token = getToken()",
    "const apiKey = await loadKey(name);",
    "apiKey: process.env.OPENAI_API_KEY,",
    'password = os.environ["DB_PASSWORD"]',
    "login(user=user, password=password)",
    "password: string;",
    "password: !Ref DbPassword",
    "All checks pass: `core.hooksPath=.githooks`",
    "USE_TOKEN=1 STRIPE_KEY=pk_live_{a24} API_KEY=REPLACE_ME",
    "password = models.CharField(max_length=128)",
    "password = Column(String(128), nullable=False)",
    "existingSecret: shop-postgres-auth\nimagePullSecret: regcred\nexistingSecretPasswordKey: db-password",
    "e2b_code_interpreter_v2 npm_config_user_agent_v10 hf_hub_download_timeout",
    "| Field | Password |\n|---|---|\n| Required | yes |\n",
    "user, password, host\nname, age, height\n",
    "the token leaked, and the commit is {h40}",
    "password hashing moved to argon2id",
    "function check(token: string): boolean",
    "credential: X509Credential | undefined;",
    "const privateKey = createPrivateKey({",
    "self.api_key = api_key",
    'getToken("github2")',
    "password: str = None",
    "password: Optional[str]",
    'input("password: ") or input("again: ")',
    '"password": "Enter your password"',
    "API_TOKEN=$API_TOKEN DB_PASSWORD=$(pass db)",
    "token: $" + "{{ secrets.GITHUB_TOKEN }}",
    "API_KEY=<your key> SECRET=your-secret-here TOKEN=xxxxxxxx",
    "API_KEY=\nPORT=3000",
    "Authorization: Bearer $TOKEN",
    "cache_key: {h32}",
    "author: {a20}",
    "PWD=/home/app2/src",
    "PASSWORD_FILE=/run/secrets/db",
    "secretName: db-2024",
    "--- PASS: TestSync2 (0.01s)",
    "src/token.ts:12:export const a = 1",
    "the password is required, and the token is expired",
    "use the --password flag",
    "http://localhost:3000/@scope/name ssh://git@example.com:22/repo",
    "mkdir -p out && docker run -p 80:80 -u 1000:1000 app",
    "task-runner-configuration-2024-final sk-learn-is-a-python-library",
    '"jsonwebtoken": "^9.0.2", "cookie": "0.7.1", "generate-password": "~1.7.1"',
    "self.passwd = passwd_manager",
    "SUBJECT_TOKEN = 'urn:ietf:params:oauth:token-type:jwt'",
    "the public key is {a39}7",
    "the token was fixed in {h40}",
    "the key is in src/components/Auth2/LoginFormContainer",
    '<string name="password">Password</string> <label for="password">Password</label>',
    'login("alice", "wrong") and vault login -method=oidc, or net user alice /delete',
    "Das Passwort ist abgelaufen",
    ".env.example:3:FOO=bar",
  ])("%j", (template) => check(template));
});

describe("properties", () => {
  const options = { seed: 2, numRuns: 1000 };
  const examples = [...Object.values(TOKEN_EXAMPLES), ...Object.values(RULE_EXAMPLES), ...CONTEXT_EXAMPLES];
  const fragment = fc
    .tuple(fc.constantFrom(...examples), fc.nat(40), fc.nat(200))
    .map(([template, start, length]) => fill(template).text.slice(start, start + length));
  const glue = fc.constantFrom("\n", " ", '"', "\\", "=", "password", "[redacted]", "<private>", "</private>");
  const jumble = fc.array(fc.oneof(fragment, glue, fc.string())).map((parts) => parts.join(""));

  test("scrubbing twice changes nothing more", () => {
    fc.assert(
      fc.property(jumble, (text) => scrub(scrub(text)) === scrub(text)),
      options,
    );
  });

  test("a token on its own line survives no surroundings", () => {
    const token = fc.constantFrom(...Object.values(TOKEN_EXAMPLES));
    const property = fc.property(jumble, token, fc.integer({ min: 2 }), jumble, (before, template, seed, after) => {
      const { text, secrets } = fill(template, seed);
      expect(scrub(`${before}\n${text}\n${after}`)).not.toContain(secrets[0]);
    });
    fc.assert(property, options);
  });

  test("a generated password is taken whole from a line of an env file", () => {
    const symbols = [..."ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz23456789!@#$%^&*()-_=+[]{};:,.<>?/|~"];
    const passwords = Array.from({ length: 2000 }, (_, seed) =>
      Array.from(
        { length: 12 + (seed % 12) },
        (_, at) => symbols[Bun.hash.xxHash32(`${seed} ${at}`) % symbols.length],
      ).join(""),
    );
    const missed = passwords.filter((value) => scrub(`DB_PASSWORD=${value}\nA=1`) !== "DB_PASSWORD=[redacted]\nA=1");
    expect(missed).toEqual([]);
  });

  test("a private span leaves no trace", () => {
    const property = fc.property(fc.string(), fc.string(), fc.string(), (before, hidden, after) => {
      expect(scrub(`${before}<private>${hidden}</private>${after}`)).toBe(scrub(before + after));
    });
    fc.assert(property, options);
  });

  test("long repeats of any prefix or trigger do not hang", () => {
    const prefixes = TOKEN_FORMATS.flatMap((format) => format[1].split(" ").slice(0, 1));
    const token = fill(TOKEN_EXAMPLES.GitHub).text;
    const starts = [...Object.values(RULE_EXAMPLES), ...CONTEXT_EXAMPLES].map((example) => example.split("«")[0]);
    starts.push("a,my_token\nb,db_token\n");
    for (const unit of [...prefixes, ...starts, ...RULES.flatMap((rule) => rule.hints), ..." \n\\\"'<a1-"]) {
      const flood = unit.repeat(30_000 / (unit.length || 1));
      expect(scrub(`${flood}\n${token}`).includes(token)).toBe(false);
    }
  });
});
