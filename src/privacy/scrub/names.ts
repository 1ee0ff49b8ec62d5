/** What the name of a variable, field, header or flag says about its value. */

/**
 * - `sure`: any literal is a secret (`DB_PASSWORD`, `apiKey`).
 * - `likely`: anything but plain words is (`token`, which parsers and models use too).
 * - `possible`: only a random-looking value is (`MAPS_KEY`, `auth`).
 */
export type Suspicion = "sure" | "likely" | "possible";

/** A word list is one string with a space on each side of every word. Unlike a Set, it costs nothing to build. */
export function isInList(list: string, word: string): boolean {
  return list.includes(` ${word} `);
}

const SECRET_KINDS =
  " api access secret private priv auth client app master signing encryption refresh bearer session license licence" +
  " account shared admin bot oauth jwt hmac consumer subscription deploy role security personal webhook preshared ";
const PASSWORD_WORDS =
  " psk passwd passphrase passcode mnemonic sshpass dbpass dbpwd requirepass masterauth storepass keypass ";
/** Before `password` or the like, these name a flag or a limit, as in `hasPassword`. */
const FLAG_PREFIXES = " has is use show hide require no forgot reset change invalid missing max min num ";
const HARMLESS_KEYS =
  " cache public pub publishable primary foreign sort partition idempotency object row map group lookup translation routing dedupe index unique host site ";
const HARMLESS_TOKENS = " page next continuation cursor cancellation first last start end stop eos bos pad unk design ";
/** Kubernetes and Helm use these for the name of a Secret. */
const SECRET_REFERENCES = " existing external pull tls ca cert certificate sealed k8s kube kubernetes credentials ";
/** Words after a name that leave its meaning as it is, as in `PASSWORD_PROD`. */
const NEUTRAL_SUFFIXES =
  " prod production dev development staging test live local old new value base confirm confirmation b data ";
const METADATA_WORDS =
  " id ids name names file path dir url uri endpoint type kind count length len size limit usage budget ttl expiry" +
  " at time header prefix ref arn hash sha digest fingerprint version field label env var commit uuid" +
  " project bucket instance host region user username email domain database address regex pattern hashers class policy algorithm method mode provider ";

function judgeWord(word: string, before: string, inCapitals: boolean): Suspicion | undefined {
  if (word === "key" && isInList(HARMLESS_KEYS, before)) return undefined;
  if (word === "token" && isInList(HARMLESS_TOKENS, before)) return undefined;
  if (word === "secret" && isInList(SECRET_REFERENCES, before)) return "possible";
  if (!inCapitals && isInList(FLAG_PREFIXES, before)) return undefined;
  if (word.endsWith("password") || isInList(PASSWORD_WORDS, word)) return "sure";
  if (isInList(" pass pwd pw ", word)) return before && inCapitals ? "sure" : "likely";
  for (const noun of ["secret", "token", "key"]) {
    if (!word.endsWith(noun)) continue;
    const kind = word.slice(0, -noun.length) || before;
    if (isInList(SECRET_KINDS, kind)) return kind === "session" && noun === "key" ? "possible" : "sure";
    if (noun !== "key") return inCapitals || noun === "secret" ? "sure" : "likely";
    return word === noun && (before || inCapitals) ? "possible" : undefined;
  }
  if (isInList(" authorization cookie credential credentials ", word)) return "likely";
  const possible = " auth cred creds secrets keys tokens passwords salt pat sessionid phpsessid jsessionid ";
  return isInList(possible, word) ? "possible" : undefined;
}

function splitName(name: string): string[] {
  return (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase());
}

/** Whether a name says that its value identifies or describes something, as `PROJECT_ID` and `TOKEN_URL` do. */
export function describesValue(name: string): boolean {
  return isInList(METADATA_WORDS, splitName(name).at(-1) ?? "");
}

function judgeUncached(name: string): Suspicion | undefined {
  // `--secret` often takes only a secret's name, and git's `user.signingkey` is a public key.
  if (name === "--secret") return "likely";
  if (name === "user.signingkey") return undefined;
  const words = splitName(name);
  // A `secret_id` is a secret in Vault but a secret's name in AWS. Helm's `existingSecret` is a name.
  if ((words.at(-1) === "id" && words.at(-2) === "secret") || words.includes("existing")) return "possible";
  if (isInList(METADATA_WORDS, words.at(-1) ?? "")) return undefined;
  while (words.length > 1 && isInList(NEUTRAL_SUFFIXES, words.at(-1) as string)) words.pop();
  const inCapitals = name === name.toUpperCase();
  for (let at = words.length - 1; at >= 0; at--) {
    const suspicion = judgeWord(words[at] as string, words[at - 1] ?? "", inCapitals);
    if (!suspicion) continue;
    if (at === words.length - 1) return suspicion;
    // A word that others follow, as in `GITHUB_TOKEN_READONLY`, counts for less.
    if (suspicion === "possible") return undefined;
    return inCapitals ? "likely" : "possible";
  }
  return undefined;
}

const REMEMBERED_NAMES = 4096;
const judgedNames = new Map<string, Suspicion | undefined>();

export function judgeName(name: string): Suspicion | undefined {
  if (judgedNames.size >= REMEMBERED_NAMES) judgedNames.clear();
  return judgedNames.getOrInsertComputed(name, judgeUncached);
}
