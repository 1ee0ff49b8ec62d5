/** An OpenAI-compatible embedding server. One request needs no client library, which a search would wait to load. */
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

export function endpointModel({ embeddingBaseUrl, embeddingModel, embeddingApiKey }: Settings): Model {
  const url = `${embeddingBaseUrl.replace(/\/+$/, "")}/embeddings`;

  async function request(input: string[], timeoutMs: number): Promise<Int8Array[]> {
    const response = await fetch(url, {
      ...directIfLocal(url),
      method: "POST",
      headers: {
        "content-type": "application/json",
        ...(embeddingApiKey && { authorization: `Bearer ${embeddingApiKey}` }),
      },
      body: JSON.stringify({ model: embeddingModel || undefined, input }),
      redirect: "error",
      signal: AbortSignal.timeout(timeoutMs),
    });
    const body = await response.text();
    if (!response.ok) {
      const said = scrub(embeddingApiKey ? body.replaceAll(embeddingApiKey, "…") : body);
      throw new Error(`HTTP ${response.status} ${clip(oneLine(said), 200)}`);
    }
    const reply = parseObject(body);
    const data = v.is(Reply, reply) ? reply.data.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)) : [];
    if (data.length !== input.length || data.some(({ embedding }) => embedding.length !== data[0]?.embedding.length))
      throw new Error(`its reply is not ${input.length} vectors of one width`);
    return data.map(({ embedding }) => quantise(Float32Array.from(embedding)));
  }

  return {
    name: `${embeddingModel || "the model"} at ${url}`,
    knows: () => false,
    related: () => [],
    async embed(texts, timeoutMs) {
      if (!embeddingBaseUrl) throw new MemError("embedding is endpoint, but embeddingBaseUrl is not set");
      // Memories are scrubbed already, but a query is not. Servers refuse an empty text.
      return request(
        texts.map((text) => scrub(text) || "-"),
        timeoutMs,
      ).catch((cause) => {
        throw new MemError(`${url} gave no embeddings: ${errorMessage(cause)}`, { cause });
      });
    },
  };
}
