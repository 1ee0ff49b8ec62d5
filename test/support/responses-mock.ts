import { loopback, typedEvents } from "./loopback.ts";

/**
 * A scripted OpenAI Responses server on loopback, for Codex. `script(request, index)` returns `{ text }`,
 * `{ exec }` with JavaScript for Codex's `exec` tool, or a whole `Response`.
 */
export function responsesMock(script) {
  const requests = [];
  const server = loopback(async (http) => {
    if (new URL(http.url).pathname !== "/v1/responses") return new Response("{}", { status: 404 });
    const request = await http.json();
    const reply = await script(request, requests.push(request) - 1);
    if (reply instanceof Response) return reply;
    const id = `resp_${requests.length}`;
    const item = reply.exec
      ? { type: "custom_tool_call", call_id: `call_${crypto.randomUUID()}`, name: "exec", input: reply.exec }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: reply.text }] };
    return typedEvents([
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      {
        type: "response.completed",
        response: { id, usage: { input_tokens: 100, output_tokens: 20, total_tokens: 120 } },
      },
    ]);
  });
  const url = `${server.url}/v1`;
  const config = `model_provider = "mock"
check_for_update_on_startup = false
[analytics]
enabled = false
[model_providers.mock]
name = "mock"
base_url = "${url}"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`;
  return { requests, url, config, env: { MOCK_KEY: "dummy" }, [Symbol.dispose]: server[Symbol.dispose] };
}
