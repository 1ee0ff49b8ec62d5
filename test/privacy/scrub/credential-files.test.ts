import { expect, test } from "bun:test";
import { exposesCredentials } from "../../../src/privacy/scrub/credential-commands.ts";
import { isCredentialFile } from "../../../src/privacy/scrub/credential-files.ts";

const words = (text) => text.trim().split(/\s+/);

test.each(
  words(String.raw`.env app/.env.local .ENV.Production prod.env .envrc ~/.npmrc .netrc .pgpass ~/.ssh/id_ed25519
  ~/.ssh/deploy tls.key cert.pem a.p12 ~/.aws/credentials ~/.kube/config prod.tfvars terraform.tfstate.backup
  ~/.codex/auth.json ~/.claude/.credentials.json ~/.mem/settings.json C:\Users\app\.aws\credentials C:\app\.env
  application_default_credentials.json service-account.json config/secrets.yml ~/.docker/config.json /run/secrets/db`),
)("%s holds credentials", (path) => expect(isCredentialFile(path)).toBe(true));

test.each(
  words(`.env.example .env.local.sample example.env src/env.ts .env.d.ts process.env ~/.ssh/id_rsa.pub ~/.ssh/config
  src/credentials.ts internal/credentials docs/secrets.md .vscode/settings.json package.json .env/lib/site.py`),
)("%s does not", (path) => expect(isCredentialFile(path)).toBe(false));

test.each([
  "cat .env",
  "cd app && grep X .env.local | head",
  'sudo head -5 "my app/.env"',
  "cat .env*",
  "base64 < ~/.ssh/id_rsa",
  "git show HEAD:.env",
  "git diff .env",
  "bash -lc 'cat .env'",
  `python -c "print(open('.env').read())"`,
  'echo "$(cat .env)"',
  "docker exec app cat /app/.env",
  "docker exec app env",
  String.raw`type C:\app\.env`,
  "gh auth token",
  "bash <<'EOF'\ncat .env\nEOF",
  "sudo env",
  "echo $API_TOKEN 2>/dev/null",
  "cd app; & gh.exe auth token",
  "gh.exe auth token",
  String.raw`& "C:\Program Files\GitHub CLI\gh.exe" auth token`,
  "Get-ChildItem Env:",
  "gci env:* | sort Name",
  "$env:DB_PASSWORD",
  'pwsh -Command "$Env:DB_PASSWORD"',
  "Write-Output $Env:API_TOKEN",
  "echo %DB_PASSWORD%",
  "[Environment]::GetEnvironmentVariables()",
  "Get-Content .env",
  "kubectl -n app get secret db -o yaml",
  "aws secretsmanager get-secret-value --secret-id db",
  "echo $API_TOKEN",
  'echo "key: $OPENAI_API_KEY"',
  "printenv DB_PASSWORD",
  "env | sort",
  String.raw`python -c "print(open(\".env\").read())"`,
  String.raw`echo \"; cat .env`,
  "source .env && echo $FOO",
  "find . -name .env | xargs cat",
  "node -e 'console.log(process.env.API_KEY)'",
])("%j exposes credentials", (command) => expect(exposesCredentials(command)).toBe(true));

test.each([
  "",
  "ls -la .env",
  "git add .env.example",
  "source .env && npm test",
  "docker run --env-file .env app",
  "node --env-file=.env app.js",
  "cp .env.example .env",
  "echo .env >> .gitignore",
  "grep -n .env .gitignore",
  "rg 'event.key' src",
  "jq .key data.json",
  "ssh -i ~/.ssh/id_rsa example.com uptime",
  'git commit -m "Stop reading (and printing) .env"',
  "git commit -F - <<'EOF'\nNever cat .env\nEOF",
  "echo $PWD $HOME",
  "printenv PATH",
  "env CI=1 npm test",
  "set -x",
  "$env:PATH",
  "Get-Item Env:PATH",
  "$env:DB_PASSWORD = $value; npm test",
  "find . -name .env",
  "npx dotenv -e .env -- npm test",
  'python -c "print(set([1]))"',
  "kubectl get secrets",
  "gh auth status",
])("%j does not", (command) => expect(exposesCredentials(command)).toBe(false));
