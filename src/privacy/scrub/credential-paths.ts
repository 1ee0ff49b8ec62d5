/** Files that exist to hold credentials. Every tool call asks, so this compiles no pattern. */
import { isInList } from "./names.ts";

const NAMES =
  " .envrc .flaskenv .dev.vars .npmrc .yarnrc.yml .pypirc .netrc _netrc .pgpass pgpass.conf .my.cnf .mylogin.cnf" +
  " .htpasswd .git-credentials .dockercfg .s3cfg .boto .vault-token .vault_pass .terraformrc .authinfo .secrets" +
  " .databrickscfg .claude.json kubeconfig auth.json oauth_creds.json accesstokens.json msal_token_cache.json" +
  " auth-profiles.json rclone.conf credentials.db access_tokens.db ";
const EXTENSIONS = " pem key p8 p12 pfx ppk jks keystore kdbx keytab ovpn tfvars tfstate kubeconfig secret ";
const IN_FOLDERS =
  " .kube/config .docker/config.json .mem/settings.json .claude-mem/settings.json gh/hosts.yml glab-cli/config.yml" +
  " .m2/settings.xml .gradle/gradle.properties huggingface/token etc/shadow github-copilot/apps.json ";
const DATA_EXTENSIONS = " json yml yaml toml ini csv txt xml properties ";
const SAMPLES = " example examples sample template tmpl tpl dist defaults schema pub ";
const SOURCE_EXTENSIONS = " ts tsx js jsx mjs cjs py go rs rb java md ";
/** `process.env` is code, `prod.env` a file. */
const ENV_OWNERS = " process meta bun deno os c ctx context this self cmd request req config options opts rails ";

/** Whether a file exists to hold credentials, so that none of its content may be stored. */
export function isCredentialFile(path: string): boolean {
  const [name = "", folder = "", above = ""] = path.toLowerCase().replaceAll("\\", "/").split("/").reverse();
  const parts = name.split(".");
  const stem = parts[0] || parts[1] || "";
  const extension = parts.length > 1 ? (parts.at(-1) as string) : "";
  if (name.includes(" ") ? !isInList(EXTENSIONS, extension) : isInList(SOURCE_EXTENSIONS, extension)) return false;
  if (parts.some((part) => isInList(SAMPLES, part.slice(part.replaceAll("_", "-").lastIndexOf("-") + 1)))) return false;
  if (name === ".env" || [".env.", ".env-", ".env_", ".dev.vars."].some((start) => name.startsWith(start))) return true;
  if (extension === "env") return !isInList(ENV_OWNERS, parts.at(-2) as string);
  if (isInList(NAMES, name) || isInList(EXTENSIONS, extension) || isInList(IN_FOLDERS, `${folder}/${name}`))
    return true;
  if (name.includes(".tfvars.") || name.includes(".tfstate.")) return true;
  if (["id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"].some((start) => name.startsWith(start))) return true;
  if (folder === ".ssh") return name !== "" && !isInList(" config known_hosts authorized_keys ", stem);
  if ((above === "run" && folder === "secrets") || (above === "proc" && name === "environ")) return true;
  if (name === "credentials") return folder.startsWith(".");
  if (!isInList(DATA_EXTENSIONS, extension)) return false;
  const words = stem.replaceAll("-", "").replaceAll("_", "");
  if (["credentials", "serviceaccountkey", "accesskeys"].some((end) => words.endsWith(end))) return true;
  if (isInList(" secret secrets kubeconfig ", words)) return true;
  return (
    extension === "json" && ["clientsecret", "serviceaccount", "firebaseadminsdk"].some((part) => words.includes(part))
  );
}
