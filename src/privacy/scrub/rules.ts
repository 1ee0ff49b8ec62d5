/** Secrets that are recognised by the text around them. A test checks that each rule has an example. */
import { findKeyBlocks } from "./key-blocks.ts";
import { findMatches, findMatchesIn, type Span } from "./spans.ts";
import { isPlaceholder, isSecret, meetsPasswordRules } from "./values.ts";

/** A rule runs, and its patterns are compiled, only when the text holds one of its lower-case `hints`. */
type Rule = { hints: string[]; find: (text: string) => Span[] };

const isLiteral = (value: string): boolean => !isPlaceholder(value);
const isRandom = (value: string): boolean => isSecret(value, "possible");
const isNotWords = (value: string): boolean => isSecret(value, "likely");
/** Google's app passwords are four groups of four letters. */
const isLoginPassword = (value: string): boolean => isNotWords(value) || /^(?:[a-z]{4} ?){4}$/.test(value);
/** Needs a capital, which rules out hashes, and no leading words, which rules out names like `build-cache-4f2a`. */
const isRandomKey = (value: string): boolean =>
  /[A-Z]/.test(value) && !/^[A-Za-z]{3,}-[a-z]{3,}-/.test(value) && isRandom(value);

/** The secret is the pattern's last group. The pattern is in a function, so that a hook builds only those it needs. */
function rule(hints: string[], pattern: () => RegExp, accept?: (value: string) => boolean): Rule {
  return { hints, find: (text) => findMatches(text, pattern(), accept) };
}

/** A rule for an argument that is a password only for these programs. `flag` is a pattern for what precedes it. */
function passwordFlag(programs: string[], hints: string[], flag: string, accept = isLiteral): Rule {
  const find = (text: string): Span[] => {
    const used = programs.filter((program) => text.includes(program));
    if (used.length === 0) return [];
    const call = String.raw`(?:${used.join("|")})\w{0,8}( (?:\\\r?\n|[^\n&|;]|[&|;](?! )){1,4000})`;
    const value = String.raw`\s${flag}(?:'([^'\n]+)'|\\?"([^"\n]*[^"\n\\])\\?"|([^\s"'\x60\\-][^\s"'\x60\\]*))`;
    // Only the first counts: in `sshpass -p x ssh -p 22` the second is a port.
    return findMatches(text, new RegExp(call, "dg"))
      .flatMap((args) => findMatchesIn(text, [args], new RegExp(value, "dg")).slice(0, 1))
      .filter((span) => accept(text.slice(...span)));
  };
  return { hints, find };
}

/** "Password" in other languages. A hint needs three characters, so the Chinese ones include what follows. */
const FOREIGN_NAMES = "passwort|kennwort|contraseña|senha|wachtwoord|hasło|mot de passe|пароль|パスワード|비밀번호";
const FOREIGN_HINTS = `${FOREIGN_NAMES}|密码:|密码：|密码是|密码为|密码=|密碼:|密碼：|密碼是`.split("|");
const FOREIGN_PHRASE = `(?:${FOREIGN_NAMES}|密[码碼])(?: \\S{1,30}){0,6}? ?(?:[:：=是为は는]|(?<= )(?:ist|lautet|est|es|é|is|[-—]) ) ?["'\x60]?([\\w!#-&(-+./:-@^~-]{6,200})`;

/** `scheme://user:password@host`, or a token in place of the user. */
function findInUrls(text: string): Span[] {
  if (!text.includes("@")) return [];
  const pattern =
    /:\/\/[^\s:/"'`<>[]{0,200}:(?!\d{1,5}[/?])([^\s"`]{1,300}?)@(?![^\s.:"]{0,60}@|[\w.!#%^*-]{0,60}@)|:\/\/([\w-]{20,300})(?::x-oauth-basic|:)?@/dg;
  return findMatches(text, pattern, isLiteral);
}

function findInKubernetesSecret(text: string): Span[] {
  const blocks = findMatches(text, /\b(?:data|stringData):((?:\r?\n[+-]? {2}.*){1,1000})/dg);
  const isValue = (value: string): boolean => !/^\s*[|>]?-?$/.test(value) && isLiteral(value);
  return findMatchesIn(text, blocks, /^[+-]? +(?:[\w.-]+:(?: |$))?(.*)/dgm, isValue);
}

export const RULES: Rule[] = [
  { hints: ["key-----", "key block-", "key ----", "private-lines"], find: findKeyBlocks },
  { hints: ["://"], find: findInUrls },
  { hints: ["kind: secret"], find: findInKubernetesSecret },
  rule(FOREIGN_HINTS, () => new RegExp(FOREIGN_PHRASE, "dgi"), isNotWords),
  rule(["bearer "], () => /bearer ([\w.~+/=-]{11,}[\w=])/dgi, isRandom),
  rule(["seed phrase", "recovery phrase"], () => /phrase(?: is)?[:\s"'`=]{1,9}([a-z]{3,8}(?: [a-z]{3,8}){11,23})/dgi),
  rule(['key":', "key: ", "key="], () => /(?:^|[^\w-])key"?[:=] ?"?([\w+/=-]{32,})/dgi, isRandomKey),

  // In addresses: of MySQL and Oracle, of Ethereum nodes, in a query, and of webhooks.
  rule(["@tcp(", ":thin:"], () => /\w:([^\s:"'`]{1,100})@tcp\(|:thin:\w{1,60}\/([^\s@]{1,100})@/dg, isLiteral),
  rule(["infura.io/", "alchemy.com/"], () => /(?:infura\.io|alchemy\.com)(?:\/ws)?\/v\d\/([\w-]{20,})/dg, isRandom),
  rule(
    ["?key=", "&key=", "sig=", "signature=", "?code=", "&code=", "appid="],
    () => /(?:[?&;]|, (?=signature)|\\u0026)(?:key|sig|code|appid|(?:x-\w{3,4}-)?signature)=([\w%+/=.~-]{16,})/dgi,
  ),
  rule(
    ["hooks.", "hooks/", "hookb2/"],
    () =>
      /(?:hooks\.slack\.com\/[a-z]+|hooks\.zapier\.com\/hooks\/catch|discord(?:app)?\.com\/api(?:\/v\d+)?\/webhooks|\.office\.com\/webhookb2)\/([\w/@-]{12,})/dg,
  ),

  // Tokens that are not known by a prefix: any service's live key, Azure, Terraform Cloud, Salesforce and Mailchimp.
  rule(["_live_"], () => /\b(?!pk_|pub|cs_)[a-z_]{2,20}_live_([A-Za-z\d]{20,})/dg, isRandom),
  rule(["7q~", "8q~"], () => /[\w~.-]{3}\dQ~[\w~.-]{31,34}/dg),
  rule([".atlasv1."], () => /[A-Za-z\d]{14}\.atlasv1\.[\w=-]{60,}/dg),
  rule(["!aq", "!ar"], () => /\b00D\w{12,15}![\w.]{60,}/dg),
  rule(["-us1", "-us2", "-us3", "-us4", "-us5", "-us6", "-us7", "-us8", "-us9"], () => /\b[a-f\d]{32}-us\d\d?\b/dg),

  // In files: a JSON Web Key, `.pgpass`, Bundler's settings, Terraform's outputs, and the hashes of `/etc/shadow`.
  rule(['"kty'], () => /"(?:d|p|q|dp|dq|qi|k)\\?": ?\\?"([\w-]{22,})/dg),
  rule([":5432:"], () => /^[\w.*-]{1,200}:5432:[\w*-]+:[\w*-]+:(\S+)/dgm, isLiteral),
  rule(["bundle_"], () => /BUNDLE_\w{1,80}__[A-Z]{2,10}(?:=|: )["']?[\w-]{1,80}:([^\s"'/]{1,200})/dg, isLiteral),
  rule(['"sensitive'], () => /"sensitive\\?": ?true,[^{}]{0,200}?"value\\?": ?\\?"((?:[^"\\]|\\[^"]){1,4000})/dg),
  rule(
    [":$1$", ":$5$", ":$6$", ":$y$", ":$2a$", ":$2b$", ":$2y$", ":$apr1$"],
    () => /:(\$(?:[156y]|2[aby]|apr1)\$[\w./$=]{20,})/dg,
  ),

  // In code: SQL's `IDENTIFIED BY`, and the second or third argument of a call.
  rule(["identified "], () => /identified (?:with \w{1,40} )?by ["']([^"'\n]{1,200})/dgi, isLiteral),
  rule(
    ["login(", "auth(", "auth=(", "credential(", "credentials("],
    () => /(?:login|auth=?|credentials?)\((?:\w{1,30}|\\?["'][^"'\n]{0,99}["']), ?\\?["']([^"'\n\\]{1,200})/dgi,
    isLoginPassword,
  ),
  rule(
    ["connection(", "superuser(", "create_user("],
    () => /(?:getConnection|create_(?:super)?user)\((?:[^,()\n]{1,300}, ?){2}\\?["']([^"'\n\\]{1,200})/dg,
    isNotWords,
  ),

  // In commands: after "log in" or any program's `-p`, piped to a program, and in a known program's arguments.
  rule(
    ["login ", "log in ", "sign in ", " -p "],
    () => /(?:(?:log ?|sign )in (?:\S{1,60} ){1,5}?| -p )["']?([\w!@#$%^&*-]{8,64})(?![\w@-]|\.\w)/dgi,
    meetsPasswordRules,
  ),
  rule(
    ["-stdin", "sudo -s", "chpasswd", "secret put", "secret set", "secret create", "secrets "],
    () =>
      /(?:echo|printf) (?:-n )?["']?([^\s"']{1,999})["']? ?\|[^|\n]{0,200}(?:-stdin|sudo -S|chpasswd|secrets? (?:put|set|create|versions add))/dg,
    isLiteral,
  ),
  passwordFlag(["create secret"], ["--from-literal"], "--from-literal[= ][\\w.-]{1,99}=", isRandom),
  passwordFlag(["openssl enc"], ["openssl enc"], "-k "),
  passwordFlag(["net use"], ["net use "], "/user:\\S{1,99} (?!/)"),
  passwordFlag(["gh secret"], ["gh secret"], "(?:-b|--body)[ =]"),
  passwordFlag(["curl"], [" -u", " --user"], `(?:-u ?|--user[ =])["']?[^\\s:]{0,200}:`),
  passwordFlag(["mysql", "mariadb"], [" -p"], "-p(?!\\d+:\\d)"),
  passwordFlag(["sshpass", "login", "mongo", "cqlsh", "keychain", "useradd"], [" -p"], "-p ?(?!\\d+:\\d)"),
  passwordFlag(["twine"], ["twine upload"], "-p ?"),
  passwordFlag(["poetry config"], ["poetry config"], "(?:pypi-token\\.\\S{1,99}|http-basic\\.\\S{1,99} \\S{1,99}) "),
  passwordFlag(["bundle config"], ["bundle config"], "[\\w-]{1,99}(?:\\.[\\w-]{1,99}){1,9} [\\w-]{1,99}:(?!/)"),
  passwordFlag(["sqlplus"], ["sqlplus"], "\\w{1,60}/(?=[^\\s@]{1,99}@)"),
  passwordFlag(["sqlcmd", "zip", "mosquitto"], [" -p"], "-P ?"),
  passwordFlag(["redis-cli"], [" -a"], "-a "),
  passwordFlag(["ldap"], ["ldap"], "-w ?"),
  passwordFlag(["7z", "rar"], ["7z ", "7za ", "rar "], "-p"),
  passwordFlag(["smbclient", "rpcclient"], ["smbclient", "rpcclient"], "-U ?[^\\s%]{1,99}%"),
  passwordFlag(["htpasswd"], ["htpasswd -"], "-[A-Za-z]{0,4}b[A-Za-z]{0,4} (?:\\S{1,200} ){1,2}"),
  passwordFlag(["net user"], ["net user "], "(?<=^ )\\S{1,99} (?!/)", isNotWords),
  passwordFlag(["rabbitmqctl"], ["rabbitmqctl"], "(?:add_user|change_password) \\S{1,99} "),
  passwordFlag(["mc alias"], ["mc alias"], "set (?:\\S{1,200} ){3}"),
  passwordFlag(["ConvertTo-SecureString"], ["-securestring"], "(?<=^ )(?:-String )?(?=\\\\?[\"'])"),
  passwordFlag(["vault login", "wandb login", "cargo login"], ["t login", "b login", "o login"], "(?<=^ )", isRandom),
];
