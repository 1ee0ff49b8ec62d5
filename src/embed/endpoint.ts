/** Calls an OpenAI-compatible embedding server with plain `fetch`, since a client library would slow each search. */
import * as v from "valibot";
import { errorMessage, MemError } from "../core/errors.ts";
import { parseObject } from "../core/lines.ts";
import { directIfLocal } from "../core/proxy.ts";
import { clip, oneLine } from "../core/text.ts";
import { scrub } from "../privacy/scrub/scrub.ts";
import type { Settings } from "../settings/all.ts";
import type { Model } from "./model.ts";
import { quantise } from "./vector.ts";

const Reply = v.object({
  data: v.array(v.object({ index: v.optional(v.number()), embedding: v.pipe(v.array(v.number()), v.nonEmpty()) })),
});

export function endpointModel({ embeddingBaseUrl, embeddingModel, embeddingApiKey: key }: Settings): Model {
  const url = `${embeddingBaseUrl.replace(/\/+$/, "")}/embeddings`;

  async function embed(texts: string[], timeoutMs: number): Promise<Int8Array[]> {
    if (!embeddingBaseUrl) throw new MemError("embedding is endpoint, but embeddingBaseUrl is not set");
    try {
      const response = await fetch(url, {
        ...directIfLocal(url),
        method: "POST",
        headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
        // Memories are scrubbed already, but a query is not. Servers refuse an empty text.
        body: JSON.stringify({ model: embeddingModel || undefined, input: texts.map((text) => scrub(text) || "-") }),
        redirect: "error",
        signal: AbortSignal.timeout(timeoutMs),
      });
      const body = await response.text();
      if (!response.ok)
        throw new Error(`HTTP ${response.status} ${clip(oneLine(scrub(key ? body.replaceAll(key, "…") : body)), 200)}`);
      const reply = parseObject(body);
      const data = v.is(Reply, reply) ? reply.data.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)) : [];
      if (data.length !== texts.length || data.some(({ embedding }) => embedding.length !== data[0]?.embedding.length))
        throw new Error(`its reply is not ${texts.length} vectors of one width`);
      return data.map(({ embedding }) => quantise(Float32Array.from(embedding)));
    } catch (cause) {
      throw new MemError(`${url} gave no embeddings: ${errorMessage(cause)}`, { cause });
    }
  }

  return { name: `${embeddingModel || "the model"} at ${url}`, embed, knows: () => false, related: () => [] };
}
