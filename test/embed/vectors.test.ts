import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readdirSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { embeddingServer, folderModel } from "../support/embedding.ts";
import { found, importSessions, replying } from "../support/history.ts";
import { connect } from "../support/mcp.ts";
import { haveModel, MODEL_ENV } from "../support/model.ts";
import { testWith } from "../support/needs.ts";
import { MEM, sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const CAR = "The automobile is parked outside.";
const OTHERS = ["Rotate the credential monthly.", "A sluggish vehicle, a slow car.", "The storage is sluggish."];

async function embedded(modelOf = folderModel) {
  const box = sandbox();
  Object.assign(box.env, modelOf(box));
  await importSessions(box, replying(CAR, ...OTHERS));
  await box.settle();
  return box;
}

const health = async (box, env = {}) =>
  JSON.parse((await box.mem(["doctor", "--json"], { env })).stdout).checks.find(({ name }) => name === "embedding");
const widths = (box) => box.sql("SELECT DISTINCT 8 * length(signs) AS width FROM vectors").map(({ width }) => width);

testWith(await haveModel(), "the embedding model")(
  "the default model finds what shares no word with the query",
  async () => {
    const box = await embedded(() => MODEL_ENV);
    expect(await found(box, "cars")).toContain(CAR);
    for (const unrelated of ["photosynthesis", "parkinsonian zebra", "automagic"])
      expect(await found(box, unrelated)).toEqual([]);
  },
);

test("meaning finds what words cannot, within the filter, and none turns it off", async () => {
  const box = await embedded();
  expect(await found(box, "password")).toEqual([OTHERS[0]]);
  expect(await found(box, "password", "--until", "2020")).toEqual([]);
  box.env.MEM_EMBEDDING = "none";
  expect(await found(box, "password")).toEqual([]);
  expect((await health(box)).detail).toContain("keywords only");
});

test("without sqlite-vec the results are the same, doctor says so, and writes and deletes work", async () => {
  const box = await embedded();
  const all = () => Promise.all(["car", "slow database", "secret vehicle"].map((query) => box.ok(["search", query])));
  const accelerated = await all();
  expect(accelerated.join("")).toContain(CAR);
  if (process.platform === "linux") expect((await health(box)).detail).toContain("with sqlite-vec");
  box.env.MEM_SQLITE_VEC = "false";
  expect(await all()).toEqual(accelerated);

  // The library is refused, as on macOS.
  delete box.env.MEM_SQLITE_VEC;
  for (const name of readdirSync(join(box.data, "cache/native"))) truncateSync(join(box.data, "cache/native", name), 0);
  expect(await all()).toEqual(accelerated);
  expect(await health(box)).toMatchObject({ status: "ok", detail: expect.stringContaining("without sqlite-vec") });
  await box.ok(["forget", "--match", "credential", "--yes"]);
  await box.ok(["remember", "The secret is in the vault"]);
  await box.settle();
  expect(await box.ok(["search", "password"])).toMatch(/^#\d+ .*The secret is in the vault\n$/);
});

test("an edited memory gets a new vector", async () => {
  const box = await embedded();
  const id = /#(\d+)/.exec(await box.ok(["remember", "The secret is blue"]))[1];
  await box.settle();
  await box.ok(["edit", id, "--title", "The storage is blue", "--text", "The storage is blue"]);
  await box.settle();
  expect(await box.ok(["search", "password"])).not.toContain("blue");
  expect(await box.ok(["search", "database"])).toContain("blue");
});

test("another model's vectors are never used, and the next drain replaces them", async () => {
  const box = await embedded();
  Object.assign(box.env, folderModel(box, "wider", 320));
  expect(await found(box, "password")).toEqual([]);
  expect(await found(box, "credential")).toEqual([OTHERS[0]]);
  expect((await health(box)).status).toBe("warn");
  await box.settle();
  expect(widths(box)).toEqual([320]);
  expect(await found(box, "password")).toEqual([OTHERS[0]]);
});

test("a table that was cut short is made again", async () => {
  const box = await embedded();
  for (const name of readdirSync(join(box.data, "cache/models")))
    truncateSync(join(box.data, "cache/models", name), 900);
  expect(await found(box, "credential")).toEqual([OTHERS[0]]);
  await box.settle();
  expect(await found(box, "password")).toEqual([OTHERS[0]]);
});

test.each([
  ["tokenizer.json", "{}", "WordPiece"],
  ["model.safetensors", "version https://git-lfs.github.com/spec/v1", "no whole table"],
])("a folder with a bad %s is named, and the old vectors stay", async (file, content, cause) => {
  const box = await embedded();
  const env = folderModel(box, "bad");
  box.write(`bad/${file}`, content);
  expect(await box.mem(["drain"], { env })).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  expect(await found(box, "password")).toEqual([OTHERS[0]]);
});

test("a server needs no key, gets none from the repository, and sees no secret of a query nor any prompt hook", async () => {
  using server = embeddingServer();
  const box = await embedded((own) => {
    own.write("shop/.env", "OPENAI_API_KEY=sk-theirs\nMEM_EMBEDDING_API_KEY=sk-theirs\n");
    return server.env;
  });
  const token = `ghp_${"a1B2".repeat(9)}`;
  expect(await found(box, `password ${token}`)).toEqual([OTHERS[0]]);
  for (const request of server.requests)
    expect(request).toMatchObject({ path: "/v1/embeddings", model: "tiny", key: null });
  expect(JSON.stringify(server.requests)).not.toContain(token);
  const before = server.requests.length;
  expect((await session(box).prompt("Where is the automobile parked?")).context).toContain(CAR);
  expect(server.requests).toHaveLength(before);
  await box.ok(["search", "car"], { env: { MEM_EMBEDDING_API_KEY: "ours" } });
  expect(server.requests.at(-1).key).toBe("Bearer ours");
});

test("a server gets nothing of an excluded project, until it is included again", async () => {
  using server = embeddingServer();
  const box = await embedded(() => server.env);
  const sentAfter = async (env) => {
    server.requests.length = 0;
    await box.ok(["drain"], { env: { MEM_EMBEDDING_MODEL: "another", ...env } });
    return JSON.stringify(server.requests);
  };
  expect(await sentAfter({ MEM_EXCLUDED_PROJECTS: "shop" })).not.toContain(CAR);
  expect(await sentAfter({})).toContain(CAR);
});

test("a server that changes its width is never mixed with its old vectors", async () => {
  using server = embeddingServer();
  const box = await embedded(() => server.env);
  server.width = 100;
  expect(await box.mem(["search", "credential"])).toMatchObject({
    stdout: expect.stringContaining(OTHERS[0]),
    stderr: expect.stringContaining("`mem drain` embeds everything again"),
  });
  await box.settle();
  expect(widths(box)).toEqual([128]);
  expect(await found(box, "password")).toEqual([OTHERS[0]]);
});

test.each([
  [() => new Response("bad key sk-ours-1", { status: 401 }), "HTTP 401"],
  [() => Response.json({ data: [] }), "vectors of one width"],
])("when the server fails, keywords answer and every interface says why (%#)", async (answer, cause) => {
  using server = embeddingServer();
  const box = await embedded(() => ({ ...server.env, MEM_EMBEDDING_API_KEY: "sk-ours-1" }));
  server.answer = answer;
  const { stdout, stderr } = await box.mem(["search", "credential"]);
  expect([stdout, stderr]).toEqual([expect.stringContaining(OTHERS[0]), expect.stringContaining(cause)]);
  expect(stderr).not.toContain("sk-ours-1");
  await using mcp = await connect(box);
  expect(await mcp.call("search", { query: "password" })).toContain(cause);
  await importSessions(box, replying("One more."));
  expect(await box.mem(["drain"])).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
});

/** Root ignores a file's mode unless it gives up that right. */
const OBEYING = process.getuid() === 0 ? ["setpriv", "--bounding-set=-dac_override"] : [];
const testReadOnly = testWith(Bun.which(OBEYING[0] ?? "true"), "setpriv");

for (const wal of [false, true]) {
  testReadOnly(
    `search works from a shell that cannot write to the data folder, ${wal ? "with" : "without"} a WAL`,
    async () => {
      const box = await embedded();
      if (wal) {
        using db = new Database(join(box.data, "mem.db"));
        db.run("UPDATE memories SET branch = 'in-wal'");
        using last = new Database(join(box.data, "mem.db"), { readonly: true });
        last.run("PRAGMA user_version");
        db.close();
      }
      expect(readdirSync(box.data).includes("mem.db-wal")).toBe(wal);
      Bun.spawnSync(["chmod", "-R", "a-w", box.data]);
      const command = [...OBEYING, MEM, "search", "password", "--branch", wal ? "in-wal" : "main"];
      const { stdout, stderr } = Bun.spawnSync(command, { cwd: box.cwd, env: box.env });
      Bun.spawnSync(["chmod", "-R", "u+w", box.data]);
      expect([`${stdout}`, `${stderr}`]).toEqual([expect.stringContaining(OTHERS[0]), ""]);
    },
  );
}
