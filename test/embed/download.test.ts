import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeAtomic } from "../../src/core/files.ts";
import { MODEL_FILES } from "../../src/embed/model.ts";
import { download } from "../../src/embed/prepare.ts";
import { found, importSessions, replying } from "../support/history.ts";
import { MODEL_ENV } from "../support/model.ts";
import { testWith } from "../support/needs.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

const CAR = "The automobile is parked outside.";
const published = (file) => join(MODEL_ENV.MEM_CACHE_DIR, "published", file);

/** The checksums are pinned, so the mock hub must serve the real files. They are fetched once for all runs. */
async function havePublished() {
  try {
    for (const file of MODEL_FILES)
      if (!existsSync(published(file))) writeAtomic(published(file), await download(file, () => {}));
    return true;
  } catch {
    return false;
  }
}

async function withHub(answer) {
  const paths = [];
  const hub = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch({ url }) {
      paths.push(new URL(url).pathname);
      return answer(url.split("/").at(-1));
    },
  });
  const box = sandbox();
  await importSessions(box, replying(CAR));
  await box.settle();
  box.env.HF_ENDPOINT = `${hub.url}mirror/`;
  return { box, paths, [Symbol.dispose]: () => void hub.stop(true) };
}

/** Pauses in the weights for longer than progress waits between two lines in a pipe. */
async function* slowly(file) {
  const bytes = await Bun.file(published(file)).bytes();
  const half = bytes.length >> 1;
  yield bytes.subarray(0, half);
  await Bun.sleep(file === "model.safetensors" ? 3200 : 0);
  yield bytes.subarray(half);
}

testWith(await havePublished(), "the embedding model")(
  "the model comes once from HF_ENDPOINT, with progress",
  async () => {
    using hub = await withHub((file) => new Response(slowly(file)));
    const { box, paths } = hub;
    expect(await found(box, "cars")).toEqual([]);
    expect(await box.mem(["drain"])).toMatchObject({ code: 0, stderr: expect.stringMatching(/Downloading.*: \d+%/) });
    expect(await found(box, "cars")).toEqual([CAR]);
    await box.ok(["remember", "Another note"]);
    await box.settle();
    expect(paths).toEqual(
      MODEL_FILES.map((file) =>
        expect.stringMatching(`^/mirror/sentence-transformers/all-MiniLM-L6-v2/resolve/[0-9a-f]{40}/${file}$`),
      ),
    );
  },
);

test.each([
  ["checksum is wrong", () => new Response(Buffer.alloc(500_000, "x"))],
  ["ended early", () => new Response("{}")],
  ["HTTP 404", () => new Response("", { status: 404 })],
])("a download that fails with %s keeps nothing, is reported, and leaves keywords working", async (cause, answer) => {
  using hub = await withHub(answer);
  const { box, paths } = hub;
  const { code, stdout, stderr } = await box.mem(["drain"]);
  expect([code, stdout + stderr]).toEqual([0, expect.stringContaining(cause)]);
  expect(existsSync(join(box.data, "cache/models"))).toBe(false);
  expect(await found(box, "automobile")).toEqual([CAR]);
  expect((await box.mem(["doctor"])).stdout).toMatch(/keywords only/);

  // A drain that a hook wakes waits before it asks again.
  const s = session(box);
  await s.prompt("hello");
  await s.stop();
  box.env.MEM_EMBEDDING = "none";
  await box.settle();
  expect(paths.map((path) => path.includes("/main/"))).toEqual(cause === "HTTP 404" ? [false, true] : [false]);
});

test("a variable that turns embedding off holds for the drain that a hook wakes", async () => {
  using hub = await withHub(() => new Response("", { status: 404 }));
  const { box, paths } = hub;
  box.sql("DELETE FROM state WHERE key LIKE 'embed%'");
  box.env.MEM_EMBEDDING = "none";
  await box.ok(["remember", "Another note"]);
  await box.settle();
  expect(paths).toEqual([]);
  box.env.MEM_EMBEDDING = "";
  await box.ok(["remember", "A third note"]);
  while (paths.length === 0) await Bun.sleep(10);
});

test.each(['{"embedding": "non"}', '{"embeding": "none"}', '{"embedding": "none"'])(
  "nothing is downloaded while the settings are %s",
  async (settings) => {
    using hub = await withHub(() => new Response("", { status: 404 }));
    hub.box.write(".mem/settings.json", settings);
    expect((await hub.box.mem(["drain"])).stderr).toContain("Embedding waits until the settings are mended");
    expect(hub.paths).toEqual([]);
  },
);

testWith(await havePublished(), "the embedding model")(
  "a model that cannot be saved is not fetched again at once",
  async () => {
    using hub = await withHub((file) => new Response(Bun.file(published(file))));
    hub.box.write(".mem/cache/models", "a file, where the folder should be");
    expect((await hub.box.mem(["drain"])).stderr).toContain("cache/models");
    await hub.box.ok(["drain", "--background"]);
    expect(hub.paths).toHaveLength(MODEL_FILES.length);
  },
);
