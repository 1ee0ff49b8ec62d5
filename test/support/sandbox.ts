import { Database } from "bun:sqlite";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../../build/compile.ts";
import { scratch } from "./scratch.ts";

export const MEM = process.env.MEM_TEST_EXECUTABLE ?? join(ROOT, "dist/mem");

const environs = () =>
  (process.platform === "linux" ? readdirSync("/proc") : ["none"]).map((pid) => `/proc/${pid}/environ`);

/** A scratch HOME with one repository, `shop`, and ways to run the built executable there. */
export function sandbox(extraEnv = {}) {
  const home = scratch();
  const data = join(home, ".mem");
  // Nothing listens on port 9, so no test downloads a model unless it names a server of its own.
  const env = { HOME: home, PATH: process.env.PATH, TZ: "UTC", HF_ENDPOINT: "http://127.0.0.1:9", ...extraEnv };

  function write(path, content) {
    const full = path.startsWith("/") ? path : join(home, path);
    mkdirSync(dirname(full), { recursive: true });
    writeFileSync(full, content);
    return full;
  }

  function git(cwd, ...args) {
    const identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"];
    const result = Bun.spawnSync(["git", ...identity, ...args], { cwd, env });
    if (!result.success) throw new Error(`git ${args.join(" ")}: ${result.stderr}`);
    return result.stdout.toString().trim();
  }

  function repo(path, remote) {
    const root = join(home, path);
    mkdirSync(root, { recursive: true });
    git(root, "init", "-q", "-b", "main");
    if (remote) git(root, "remote", "add", "origin", remote);
    return root;
  }

  const cwd = repo("shop");

  /** Runs `mem` without blocking, so that a mock server in this process can answer it. */
  async function mem(args, options = {}) {
    const child = Bun.spawn([MEM, ...args.map(String)], {
      cwd: options.cwd ?? cwd,
      env: { ...env, ...options.env },
      stdin: options.stdin === undefined ? "ignore" : Buffer.from(options.stdin),
      stderr: "pipe",
    });
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    return { stdout, stderr, code };
  }

  /** Runs `mem`, which must succeed, and returns its output. */
  async function ok(args, options) {
    const result = await mem(args, options);
    if (result.code !== 0) throw new Error(`mem ${args.join(" ")} exited ${result.code}: ${result.stderr}`);
    return result.stdout;
  }

  const json = async (args, options) => JSON.parse(await ok([...args, "--json"], options));

  function sql(query, ...params) {
    using db = new Database(join(data, "mem.db"));
    db.run("PRAGMA busy_timeout = 10000");
    return db.query(query).all(...params);
  }

  /** The files of the data folder that hold this text. */
  function filesHolding(text) {
    const read = (path) => Promise.try(() => readFileSync(path)).catch(() => Buffer.alloc(0));
    const paths = readdirSync(data, { recursive: true }).map((name) => join(data, name));
    return Promise.all(paths.map(read)).then((contents) => paths.filter((_, i) => contents[i].includes(text)));
  }

  /** Waits until no drain that a hook or a command woke is left, and the database is one file again. */
  async function settle() {
    await ok(["drain"]);
    while (Bun.spawnSync(["grep", "-qszx", `MEM_DATA_DIR=${data}`, ...environs()]).success) await Bun.sleep(10);
    sql("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  return { settle, home, data, cwd, env, write, git, repo, mem, ok, json, sql, filesHolding };
}
