/** Secrets that their surroundings give away. Each row has an example in the tests. */
import { findKeyBlocks } from "./key-blocks.ts";
import { captured, type Span, within } from "./spans.ts";
import { isPlaceholder, isSecret } from "./values.ts";

export interface Rule {
  name: string;
  /** Lower-case text, of which the rule needs one. Its patterns are compiled only after that was seen. */
  triggers: string[];
  find: (text: string) => Span[];
}

function isLiteral(value: string): boolean {
  return !isPlaceholder(value);
}

function isRandom(value: string): boolean {
  return isSecret(value, "possible");
}

/** A flag that is a password for some programs only. `flag` is a pattern for all that comes before the value. */
function passwordFlag(programs: string[], triggers: string[], flag: string): Rule {
  const find = (text: string): Span[] => {
    const used = programs.filter((program) => text.includes(program));
    if (used.length === 0) return [];
    const call = String.raw`(?:${used.join("|")})\w{0,8}( (?:\\\r?\n|[^\n&|;]|[&|;](?! )){1,4000})`;
    const value = String.raw`\s${flag}(?:'([^'\n]+)'|\\?"([^"\n]*[^"\n\\])\\?"|([^\s"'\x60\\-][^\s"'\x60\\]*))`;
    const pattern = new RegExp(value, "dg");
    // Only the first counts: in `sshpass -p x ssh -p 22` the second is a port.
    return within(text, captured(text, new RegExp(call, "dg")), (args) => captured(args, pattern).slice(0, 1)).filter(
      (span) => isLiteral(text.slice(...span)),
    );
  };
  return { name: `${programs[0]} flag`, triggers, find };
}

export const RULES: Rule[] = [
  { name: "private key", triggers: ["key-----", "key block-", "key ----", "private-lines"], find: findKeyBlocks },
  {
    name: "password in a URL",
    triggers: ["://"],
    find: (text) =>
      text.includes("@")
        ? captured(
            text,
            /:\/\/[^\s:/"'`<>[]{0,200}:(?!\d{1,5}[/?])([^\s"`]{1,300}?)@(?![^\s.:"]{0,60}@|[\w.!#%^*-]{0,60}@)|:\/\/([\w-]{20,300})(?::x-oauth-basic|:)?@/dg,
            isLiteral,
          )
        : [],
  },
  {
    name: "password in a MySQL or Oracle address",
    triggers: ["@tcp(", ":thin:"],
    find: (text) => captured(text, /\w:([^\s:"'`]{1,100})@tcp\(|:thin:\w{1,60}\/([^\s@]{1,100})@/dg, isLiteral),
  },
  {
    name: "query parameter",
    triggers: ["?key=", "&key=", "sig=", "signature=", "?code=", "&code="],
    find: (text) =>
      captured(
        text,
        /(?:[?&;]|, (?=signature)|\\u0026)(?:key|sig|code|(?:x-\w{3,4}-)?signature)=([\w%+/=.~-]{16,})/dgi,
      ),
  },
  {
    name: "webhook URL",
    triggers: ["hooks.", "hooks/", "hookb2/"],
    find: (text) =>
      captured(
        text,
        /(?:hooks\.slack\.com\/[a-z]+|hooks\.zapier\.com\/hooks\/catch|discord(?:app)?\.com\/api(?:\/v\d+)?\/webhooks|\.office\.com\/webhookb2)\/([\w/@-]{12,})/dg,
      ),
  },
  {
    name: "bearer token",
    triggers: ["bearer "],
    find: (text) => captured(text, /bearer ([\w.~+/=-]{11,}[\w=])/dgi, isRandom),
  },
  {
    name: "Azure client secret",
    triggers: ["7q~", "8q~"],
    find: (text) => captured(text, /[\w~.-]{3}\dQ~[\w~.-]{31,34}/dg),
  },
  {
    name: "Terraform Cloud token",
    triggers: [".atlasv1."],
    find: (text) => captured(text, /[A-Za-z\d]{14}\.atlasv1\.[\w=-]{60,}/dg),
  },
  {
    name: "password in SQL",
    triggers: ["identified "],
    find: (text) => captured(text, /identified (?:with \w{1,40} )?by ["']([^"'\n]{1,200})/dgi, isLiteral),
  },
  {
    name: "long random value of a plain key",
    triggers: ['key":', "key: ", "key="],
    find: (text) =>
      captured(text, /(?:^|[^\w-])key"?[:=] ?"?([\w+/=-]{32,})/dgi, (value) => /[A-Z]/.test(value) && isRandom(value)),
  },
  {
    name: "Kubernetes Secret",
    triggers: ["kind: secret"],
    find: (text) => {
      const blocks = captured(text, /\b(?:data|stringData):((?:\r?\n[+-]? {2}.*){1,1000})/dg);
      return within(text, blocks, (block) =>
        captured(
          block,
          /^[+-]? +(?:[\w.-]+:(?: |$))?(.*)/dgm,
          (value) => !/^\s*[|>]?-?$/.test(value) && isLiteral(value),
        ),
      );
    },
  },
  {
    name: "password on standard input",
    triggers: ["-stdin", "sudo -s"],
    find: (text) =>
      captured(
        text,
        /echo (?:-n )?["']?([^\s"']{1,999})["']? ?\|[^|\n]{0,200}(?:--password-stdin|sudo -S)/dg,
        isLiteral,
      ),
  },
  passwordFlag(["gh secret"], ["gh secret"], "(?:-b|--body)[ =]"),
  passwordFlag(["curl"], [" -u", " --user"], `(?:-u ?|--user[ =])["']?[^\\s:]{0,200}:`),
  passwordFlag(["mysql", "mariadb"], [" -p"], "-p(?!\\d+:\\d)"),
  passwordFlag(["sshpass", "login", "mongosh", "mongodump", "mongorestore"], [" -p"], "-p ?"),
  passwordFlag(["sqlcmd", "zip", "mosquitto"], [" -p"], "-P ?"),
  passwordFlag(["redis-cli"], [" -a"], "-a "),
];
