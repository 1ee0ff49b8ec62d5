/** Secrets that are recognised by their own shape, wherever they stand. The tests try every prefix. */
import { followsEscape, isAlphanumeric, matchAt, type Span } from "./spans.ts";

/** `rest` is a pattern for what follows a prefix. As a string, it is compiled only when that prefix is met. */
type TokenFormat = [name: string, prefixes: string, rest: string];

/** Rules out a name that only starts like a token, such as `e2b_code_interpreter_v2`. */
const RANDOM = String.raw`(?=[\w+/.-]{0,80}(?:[A-Za-z]\d+[A-Za-z]|\d[A-Za-z]+\d|\d{8}|[a-z][A-Z].?[A-Z]|[A-Za-z\d]{16}))`;

/** Providers change a token's length more often than its prefix, so these rows go by the prefix and the alphabet. */
export const PREFIXED_FORMATS: TokenFormat[] = [
  [
    "URL-safe",
    "AGE-SECRET-KEY-1 AIK_CI_ AIK_SECRET_ AIza AKCp AQVN CCDB1_ CCIPAT_ CCIPRJ_ CFPAT- CLOJARS_ FLWSECK- " +
      "FLWSECK_TEST- GOCSPX- HRKU- LTAI NRAK- NRII- NRIQ- NRAA- PMAK- SWMTKN-1- aact_prod_ apify_api_ bkua_ bkct_ " +
      "bkaa_ bkar_ bkpt_ cfut_ cfat_ cmVmdGtu cnvca dckr_pat_ dckr_oat_ dop_v1_ doo_v1_ dor_v1_ duffel_live_ " +
      "duffel_test_ dvc_server_ e2b_ figd_ fio-u- ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ gsk_ lin_api_ lin_oauth_ " +
      "lsv2_pt_ lsv2_sk_ mdb_sa_sk_ nfp_ nfc_ nfo_ nvapi- os_v2_ p8e- pat-na1- pat-na2- pat-eu1- pcsk_ pdl_live_ " +
      "phx_ pina_ polar_at_ polar_oat_ polar_pat_ pplx- pypi-Ag rdme_ rk_live_ rk_test_ rk_prod_ sb_secret_ sbp_ " +
      "sgp_ sha256~ shippo_live_ shippo_test_ shpat_ shpca_ shppa_ shpss_ sk-ant- sk-or- sk-proj- sk-svcacct- " +
      "sk-admin- sk_live_ sk_test_ sk_prod_ sm_aat_ sm_pat_ sm_sat_ sq0atp- sq0csp- squ_ sqp_ sqa_ tfp_ tgp_v1_ " +
      "tk-us- tskey- tvly- ucat_ vcp_ vck_ vci_ vca_ vcr_ vercel_blob_rw_ vtwn_ wandb_v1_ xkeysib- xsmtpsib- xoxb- " +
      "xoxp- xoxa- xoxr- xoxs- xoxo- xoxc- xoxe- xapp- zpka_ 1//0 APA91b",
    `${RANDOM}[\\w-]{10}[\\w-]*`,
  ],
  [
    "with dots",
    "AQ.A dp.pt. dp.st. dp.ct. dp.sa. dp.scim. dp.audit. dt0c01. dt0s01. dt0s02. glpat- gldt- glrt- glptt- glcbt- " +
      "glft- glffct- glimt- glagent- gloas- glsoat- GR1348941 hvs. hvb. hvr. mlsn. pscale_tkn_ pscale_pw_ " +
      "pscale_oauth_ sk.eyJ xoxe.xox ya29.",
    `${RANDOM}[\\w.=-]{20}[\\w.=-]*`,
  ],
  [
    "base64",
    "ABSK ATATT3 ATCTT3 bedrock-api-key- essu_ eyJrIjoi fo1_ fm1a_ fm1r_ fm2_ glc_ glsa_ ops_eyJ sntrys_ sntryu_ " +
      "SWMKEY-1- whsec_ xoxd- IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz",
    `${RANDOM}[\\w+/=-]{24}[\\w+/=-]*`,
  ],
  [
    "a private key in base64",
    "LS0tLS1CRUdJTiBQUklWQVRF LS0tLS1CRUdJTiBSU0EgUFJJ LS0tLS1CRUdJTiBFQyBQUklW LS0tLS1CRUdJTiBPUEVOU1NI",
    "[\\w+/=-]{40}[\\w+/=-]*",
  ],
  [
    "a prefix that names also have",
    "aio_ api_org_ apk_ apk_user_ ATBB cog_ csa_ csk- ddp_ EZAK EZTK fw_ hf_ ico- ion_ key_ npm_ ntn_ pnu_ pnb_ " +
      "pul- r8_ ramp_sec_ rnd_ rootly_ rpa_ rubygems_ samsara_api_ secret_ sk_ tss_ unkey_ waka_ xai-",
    "(?=[A-Za-z]{0,60}\\d|\\w{0,40}[A-Z].?[A-Z]|[A-Za-z]{30})[A-Za-z\\d]{24}[A-Za-z\\d]*",
  ],
];

export const TOKEN_FORMATS: TokenFormat[] = [
  ...PREFIXED_FORMATS,
  ["1Password secret key", "A3-", "[A-Z\\d]{6}-[A-Z\\d-]{29,30}"],
  ["Airtable", "pat", "[A-Za-z\\d]{14}\\.[a-f\\d]{64}"],
  ["AWS access key id", "AKIA ASIA ABIA ACCA", "[A-Z\\d]{16}\\b(?:[,:| \\t]{1,5}[A-Za-z\\d+/]{40}(?![\\w+/=]))?"],
  ["Brave Search", "BSA", `${RANDOM}[\\w-]{28}(?![\\w-])`],
  ["Cloudflare origin CA", "v1.0-", "[a-f\\d]{24}-[a-f\\d]{100}[a-f\\d]*"],
  ["crates.io", "cio", "[A-Za-z\\d]{32}\\b"],
  ["Databricks", "dapi", "[a-f\\d]{32}(?:-\\d)?"],
  ["Discord bot", "MT Mj Mz ND NT Nj Nz OD OT", "[\\w-]{21,26}\\.[\\w-]{6}\\.[\\w-]{27,40}"],
  ["Dropbox", "sl.", "[\\w.-]{120}[\\w.-]*"],
  ["Firecrawl and Mailgun", "fc- key-", "[a-f\\d]{32}\\b"],
  ["Harness", "pat. sat.", "[\\w-]{22}\\.\\w{24}\\.\\w{20}"],
  ["JSON Web Token", "eyJ eyAi ewog", "[\\w-]{8,2000}\\.[\\w=-]*\\.?[\\w.=-]{8}(?:[\\w.=-]*[\\w=-])?"],
  ["Meta", "EAA", "[B-Z][A-Za-z\\d]{90}[A-Za-z\\d]*"],
  ["Neon", "napi_ npg_", "(?=[a-z]{0,20}[A-Z\\d])[A-Za-z\\d]{12}[A-Za-z\\d]*"],
  ["NuGet", "oy2", "[a-z\\d]{43}\\b"],
  ["Octopus Deploy", "API-", "[A-Z\\d]{26}[A-Z\\d]*"],
  ["OpenAI and lookalikes", "sk-", "(?=[\\w-]{0,60}[A-Z\\d]|[a-z]{20})[\\w-]{20}[\\w-]*"],
  ["Resend", "re_", "(?=\\w{0,32}[A-Z\\d])[A-Za-z\\d]{8}_[A-Za-z\\d]{24}\\b"],
  ["SendGrid", "SG.", "[\\w-]{16,32}\\.[\\w-]{16}[\\w-]*"],
  ["Telegram bot", "AA", "(?<=\\d{8}:AA)[\\w-]{32}[\\w-]*"],
  ["Twilio", "SK", "[a-f\\d]{32}\\b"],
];

type Prefix = { text: string; rest: string };

const WORD = /[\w.~+/-]*/y;
/** A quick test that most paths and long names fail, which saves searching them for prefixes. */
const MAY_HOLD_TOKEN = /\d|[A-Z].?[A-Z]|[a-z]{16}/;

/** A cache by first two characters. It is filled on demand, because indexing all prefixes would slow every hook. */
const prefixesByPair = new Map<string, Prefix[]>();

function listPrefixes(pair: string): Prefix[] {
  const found: Prefix[] = [];
  for (const [, prefixes, rest] of TOKEN_FORMATS)
    for (let at = prefixes.indexOf(pair); at >= 0; at = prefixes.indexOf(pair, at + 1))
      if (at === 0 || prefixes[at - 1] === " ") found.push({ text: prefixes.slice(at).split(" ", 1)[0] ?? "", rest });
  return found;
}

/** The end of the token that starts at `start`, or 0. */
function findTokenEnd(text: string, start: number): number {
  for (const prefix of prefixesByPair.getOrInsertComputed(text.slice(start, start + 2), listPrefixes)) {
    const from = start + prefix.text.length;
    const rest = text.startsWith(prefix.text, start) && matchAt(new RegExp(prefix.rest, "y"), text, from)?.[0];
    // Examples in documentation are filled with x or *. A dot at the end belongs to the sentence.
    if (rest && !/^[xX*]+$/.test(rest)) return from + rest.length - (rest.endsWith(".") ? 1 : 0);
  }
  return 0;
}

/** Tries each place in the long words where a token may start: after a symbol, or an escape such as `\u003d`. */
export function findTokens(text: string, longWords: number[]): Span[] {
  const spans: Span[] = [];
  for (const start of longWords) {
    const word = matchAt(WORD, text, start)?.[0] ?? "";
    if (!MAY_HOLD_TOKEN.test(word)) continue;
    for (let at = Math.max(start, spans.at(-1)?.[1] ?? 0); at < start + word.length - 1; at++) {
      const mayStart = !isAlphanumeric(text.charCodeAt(at - 1)) || (at <= start + 5 && followsEscape(text, at));
      const end = mayStart ? findTokenEnd(text, at) : 0;
      if (!end) continue;
      spans.push([at, end]);
      at = end - 1;
    }
  }
  return spans;
}
