import { loopback, typedEvents } from "./loopback.ts";

/**
 * A scripted Anthropic Messages server on loopback. `script(request, index)` returns the reply's blocks, as
 * `{ text }` or `{ tool, input }`, or a whole `Response`.
 */
export function anthropicMock(script, headers = {}) {
  const requests = [];
  const server = loopback(async (http) => {
    if (new URL(http.url).pathname !== "/v1/messages") return new Response("{}", { status: 404 });
    const request = await http.json();
    const blocks = await script(request, requests.push(request) - 1);
    if (blocks instanceof Response) return blocks;
    return typedEvents(events(blocks, request.model), headers);
  });
  const env = {
    ANTHROPIC_BASE_URL: server.url,
    ANTHROPIC_API_KEY: "dummy",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_AUTOUPDATER: "1",
  };
  return { requests, env, url: server.url, [Symbol.dispose]: server[Symbol.dispose] };
}

const newId = (prefix) => prefix + crypto.randomUUID().replaceAll("-", "").slice(0, 24);

function events(blocks, model) {
  const usage = { input_tokens: 100, output_tokens: 20 };
  const content = blocks.flatMap(({ text, tool, input }, index) => [
    {
      type: "content_block_start",
      index,
      content_block: tool
        ? { type: "tool_use", id: newId("toolu_"), name: tool, input: {} }
        : { type: "text", text: "" },
    },
    {
      type: "content_block_delta",
      index,
      delta: tool ? { type: "input_json_delta", partial_json: JSON.stringify(input) } : { type: "text_delta", text },
    },
    { type: "content_block_stop", index },
  ]);
  return [
    {
      type: "message_start",
      message: { id: newId("msg_"), type: "message", role: "assistant", model, content: [], usage },
    },
    ...content,
    { type: "message_delta", delta: { stop_reason: blocks.some((b) => b.tool) ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}
