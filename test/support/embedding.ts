/** Embedding models that know a few synonyms and nothing else: one as files, one as a server. */

import { join } from "node:path";
import { loopback } from "./loopback.ts";

const SYNONYMS = [
  ["car", "automobile", "vehicle"],
  ["password", "credential", "secret"],
  ["slow", "sluggish"],
  ["database", "storage"],
];

/** Synonyms point almost the same way, and other words do not. */
function vectorOf(word, width) {
  const root = SYNONYMS.find((group) => group.includes(word))?.[0] ?? word;
  const sign = (text, index) => (Bun.hash.xxHash32(text, index) % 2 ? 1 : -1);
  return Array.from({ length: width }, (_, index) => sign(root, index) + 0.3 * sign(`own ${word}`, index));
}

const known = (text) => (text.toLowerCase().match(/[a-z]+/g) ?? []).filter((word) => SYNONYMS.flat().includes(word));

/** Writes a Model2Vec model into the sandbox, and returns the environment that chooses it. */
export function folderModel(box, name = "model", width = 256) {
  const words = SYNONYMS.flat();
  const numbers = Float32Array.from(words.flatMap((word) => vectorOf(word, width)));
  const tensor = { dtype: "F32", shape: [words.length, width], data_offsets: [0, numbers.byteLength] };
  const header = Buffer.from(JSON.stringify({ embeddings: tensor }));
  const length = new Uint8Array(BigUint64Array.of(BigInt(header.length)).buffer);
  box.write(`${name}/model.safetensors`, Buffer.concat([length, header, new Uint8Array(numbers.buffer)]));
  const vocab = Object.fromEntries(words.map((word, id) => [word, id]));
  box.write(`${name}/tokenizer.json`, JSON.stringify({ model: { type: "WordPiece", vocab } }));
  return { MEM_EMBEDDING_FOLDER: join(box.home, name) };
}

/** An OpenAI-compatible server. Set `width` or `answer` to change what it does. */
export function embeddingServer() {
  const server = loopback(async (request) => {
    const body = await request.json();
    mock.requests.push({ ...body, path: new URL(request.url).pathname, key: request.headers.get("authorization") });
    const data = body.input.map((text, index) => ({
      index,
      embedding: vectorOf(known(text)[0] ?? text, mock.width),
    }));
    return mock.answer?.() ?? Response.json({ data: data.reverse() });
  });
  const mock = {
    width: 192,
    answer: undefined,
    requests: [],
    env: { MEM_EMBEDDING: "endpoint", MEM_EMBEDDING_BASE_URL: `${server.url}/v1/`, MEM_EMBEDDING_MODEL: "tiny" },
    [Symbol.dispose]: server[Symbol.dispose],
  };
  return mock;
}
