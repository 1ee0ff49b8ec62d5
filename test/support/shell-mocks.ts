/**
 * Scripted models on loopback that can run a shell command, read a file and answer. `next()` gives a `text`, a `command`
 * or a path to `read`, and is asked only for a request that offers a shell tool, which a title or a summary does not.
 */
import { loopback } from "./loopback.ts";

const SHELL_TOOL = /^(bash|shell|exec|run_shell_command|terminal)$/i;
const READ_TOOL = /^(read|read_file|view)$/i;

function serve(answer) {
  const requests = [];
  const server = loopback(async (http) => {
    const request = await http.json().catch(() => undefined);
    return (request && answer(request, new URL(http.url).pathname, requests)) ?? new Response("{}", { status: 404 });
  });
  return { requests, url: server.url, [Symbol.dispose]: server[Symbol.dispose] };
}

function stream(events, end = "") {
  const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("") + end;
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

/** The call that a step stands for, if any, to one of the tools that the request declares. */
function callFor(tools, { command, read, remember }) {
  // A client that cannot ask may not offer a tool that needs permission at all.
  if (remember)
    return {
      name: tools.find(({ name }) => /remember$/.test(name))?.name ?? "mcp__mem__remember",
      args: { text: remember },
    };
  if (!command && !read) return undefined;
  const { name, parameters, parametersJsonSchema } = tools.find(({ name }) =>
    (read ? READ_TOOL : SHELL_TOOL).test(name),
  );
  const schema = parameters ?? parametersJsonSchema;
  const given = read ? { [Object.keys(schema.properties).find((key) => /path$/i.test(key))]: read } : { command };
  const fillers = { string: "Run it", boolean: false, number: 30, integer: 30 };
  const required = (schema?.required ?? []).map((key) => [key, fillers[schema.properties[key].type?.toLowerCase()]]);
  return { name, args: { ...Object.fromEntries(required), ...given } };
}

/** OpenAI's chat completions. */
export function chatShellMock(next) {
  return serve((request, path, requests) => {
    if (path !== "/v1/chat/completions") return undefined;
    const tools = request.tools?.flatMap((tool) => tool.function ?? []) ?? [];
    const shell = tools.some(({ name }) => SHELL_TOOL.test(name));
    if (shell) requests.push(request);
    const { text, ...step } = shell ? next() : { text: "A title" };
    const wanted = callFor(tools, step);
    const call = wanted && { name: wanted.name, arguments: JSON.stringify(wanted.args) };
    const id = `call${crypto.randomUUID().slice(0, 8)}`;
    const message = {
      role: "assistant",
      content: text ?? null,
      tool_calls: call && [{ index: 0, id, type: "function", function: call }],
    };
    const finish_reason = call ? "tool_calls" : "stop";
    const common = { id: `chatcmpl-${id}`, created: 1, model: request.model };
    const usage = { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 };
    if (!request.stream)
      return Response.json({
        ...common,
        object: "chat.completion",
        choices: [{ index: 0, message, finish_reason }],
        usage,
      });
    const chunk = (choice) => ({ ...common, object: "chat.completion.chunk", choices: [{ index: 0, ...choice }] });
    return stream([chunk({ delta: message }), { ...chunk({ delta: {}, finish_reason }), usage }], "data: [DONE]\n\n");
  });
}

export function geminiShellMock(next) {
  return serve((request, path, requests) => {
    if (!/generateContent$/i.test(path)) return undefined;
    const tools = request.tools?.flatMap((tool) => tool.functionDeclarations ?? []) ?? [];
    const shell = tools.some(({ name }) => SHELL_TOOL.test(name));
    if (shell) requests.push(request);
    const { text, ...step } = shell ? next() : { text: "{}" };
    const functionCall = callFor(tools, step);
    const parts = [text && { text }, functionCall && { functionCall }].filter(Boolean);
    const response = { candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }] };
    return path.includes("stream") ? stream([response]) : Response.json(response);
  });
}
