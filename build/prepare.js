// Builds dist/mem. npm runs this, with Node, after `npm ci`, before `npm pack`, and when it installs from a git URL.
import { execSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

// `npm install -g <git URL>` passes `-g` on to its install in the temporary clone. So the clone gets no dependencies,
// and a link to it takes the place of the folder that npm is about to unpack the package into.
const INHERITED = /^npm_config_(global|location|prefix|global_prefix|allow_scripts|dry_run)$/i;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name)));
const destination = join(process.env.npm_config_global_prefix ?? "", "lib/node_modules/mem");
const inClone = Boolean(process.env._PACOTE_NO_PREPARE_);

if (
  inClone &&
  existsSync(destination) &&
  lstatSync(destination).isSymbolicLink() &&
  realpathSync(destination) === process.cwd()
) {
  unlinkSync(destination);
  mkdirSync(destination);
}

// `npm ci` ends by running this script again.
const command = existsSync("node_modules/bun") ? "bun build/build.ts" : "npm ci --include=dev --no-audit --no-fund";
execSync(command, { env, stdio: ["ignore", 2, 2] });
