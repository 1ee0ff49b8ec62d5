import { loopback } from "./loopback.ts";
import { sandbox } from "./sandbox.ts";
import { session } from "./session.ts";

export const NOTHING = { observations: [] };

/** The number of the first log line or stored note in a request that matches `words`. */
export const numberOf = (user, words, mark = "\\[") =>
  Number(new RegExp(`^${mark}(\\d+).*${words}`, "m").exec(user)?.[1]);
export const noteNumber = (user, words) => numberOf(user, words, "#");

export function completion(content, choice = {}, usage = { prompt_tokens: 100, completion_tokens: 20 }) {
  const message = { role: "assistant", content: typeof content === "string" ? content : JSON.stringify(content) };
  return Response.json({ choices: [{ message, finish_reason: "stop", ...choice }], usage });
}

/**
 * A scripted chat-completions server on loopback. `script(request, index)` returns the model's words, an object that
 * it writes as JSON, or a whole `Response`. Assign to `script` to change it.
 */
export function chatMock(script = () => NOTHING) {
  const server = loopback(async (http) => {
    const raw = await http.text();
    const body = JSON.parse(raw);
    const [system, user] = body.messages.map(({ content }) => content);
    const request = { raw, body, system, user, headers: Object.fromEntries(http.headers), url: http.url };
    const reply = await mock.script(request, mock.requests.push(request) - 1);
    return reply instanceof Response ? reply : completion(reply);
  });
  const mock = { script, requests: [], url: `${server.url}/v1`, [Symbol.dispose]: server[Symbol.dispose] };
  return mock;
}

export function configure(box, settings) {
  box.write(".mem/settings.json", JSON.stringify(settings));
}

/** A sandbox whose observer is a `chatMock`. */
export function observed(script, settings = {}) {
  const [box, mock] = [sandbox(), chatMock(script)];
  const set = (more = {}) => configure(box, { provider: "openai-compatible", baseUrl: mock.url, ...settings, ...more });
  set();
  return { box, mock, set, [Symbol.dispose]: mock[Symbol.dispose] };
}

/** One turn that is left open, so that no hook starts a drain and the test's own drain is the only one. */
export async function openTurn(box, prompt = "Why does the cart total come out wrong?", agent = session(box)) {
  await agent.prompt(prompt);
  await agent.run("./report", "total is off by one cent");
  return agent;
}

/** Runs a drain as a hook would, to its end. */
export const backgroundDrain = (box) => box.ok(["drain", "--background"]);

export const modelNotes = (box) =>
  box.sql(
    "SELECT * FROM memories WHERE kind = 'observation' AND observer NOT IN ('builtin', 'manual', 'rules', 'proposals') ORDER BY id",
  );

export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/** A turn whose transcript has two images: one from a call that was captured, and one from a call that was not. */
export async function screenshotTurn(box) {
  const result = (id, data) => {
    const content = [{ type: "image", source: { type: "base64", media_type: "image/png", data } }];
    return JSON.stringify({ type: "user", message: { content: [{ type: "tool_result", tool_use_id: id, content }] } });
  };
  const transcript = box.write("shots.jsonl", `${result("toolu_1", PIXEL)}\n${result("toolu_2", "dW5zZWVu")}\n`);
  const agent = session(box, { transcript });
  await agent.prompt("Why does the page look wrong?");
  await agent.tool("mcp__browser__screenshot", {}, "taken", { tool_use_id: "toolu_1" });
}
