/** The build trims Bun's runtime. These are the parts that the product needs and that no other test reaches. */
import { expect, test } from "bun:test";
import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { completion, configure, openTurn } from "../support/chat-mock.ts";
import { testWith } from "../support/needs.ts";
import { sandbox } from "../support/sandbox.ts";
import { session } from "../support/session.ts";

testWith(Bun.which("openssl"), "openssl")("TLS checks certificates, directly and through a proxy", async () => {
  const box = sandbox();
  const [key, cert] = [`${box.home}/key.pem`, `${box.home}/cert.pem`];
  await Bun.$`openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1,DNS:model.test -keyout ${key} -out ${cert}`.quiet();
  const seen = [];
  using model = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    tls: { key: Bun.file(key), cert: Bun.file(cert) },
    async fetch() {
      seen.push("request");
      const body = Bun.gzipSync(await completion({ observations: [] }).bytes());
      return new Response(body, { headers: { "content-encoding": "gzip", "content-type": "application/json" } });
    },
  });
  const proxy = createServer().on("connect", (_, client) => {
    seen.push("tunnel");
    const server = connect(model.port, "127.0.0.1", () => client.write("HTTP/1.1 200 OK\r\n\r\n"));
    client
      .on("error", () => {})
      .pipe(server.on("error", () => {}))
      .pipe(client);
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");

  async function drain(env, host = "127.0.0.1") {
    const own = sandbox();
    configure(own, { provider: "openai-compatible", baseUrl: `https://${host}:${model.port}/v1` });
    await openTurn(own);
    const { code } = await own.mem(["drain"], { env });
    return [code, ...seen.splice(0)];
  }
  const trusted = { NODE_EXTRA_CA_CERTS: cert };
  const HTTPS_PROXY = `http://127.0.0.1:${proxy.address().port}`;
  expect(await drain({})).toEqual([1]);
  expect(await drain(trusted)).toEqual([0, "request"]);
  expect(await drain({ ...trusted, HTTPS_PROXY })).toEqual([0, "request"]);
  // Only the proxy ever hears this name, and it leads every tunnel to the server above.
  expect(await drain({ ...trusted, HTTPS_PROXY }, "model.test")).toEqual([0, "tunnel", "request"]);
  proxy.close();
});

test.each([
  ["tr_TR.UTF-8", "Asia/Kathmandu"],
  ["ja_JP.UTF-8", "America/St_Johns"],
  ["ar_EG.UTF-8", "Pacific/Kiritimati"],
])("under %s in %s, words are found and times are local", async (LANG, TZ) => {
  const box = sandbox({ LANG, LC_ALL: LANG, TZ });
  await session(box).prompt("INDEX the Ｃａｆé menu, 数据库迁移前先备份");
  await box.ok(["drain"]);
  for (const query of ["index", "cafe", "备份"]) expect((await box.json(["search", query])).results).not.toBeEmpty();
  const [{ id, time }] = (await box.json(["search", "menu"])).results;
  const local = new Date(time).toLocaleString("sv", { timeZone: TZ }).slice(0, 16);
  expect(await box.ok(["show", id])).toContain(local);
});
