import { loopback } from "./loopback.ts";
import { sandbox } from "./sandbox.ts";
import { session } from "./session.ts";

export const NOTHING = { observations: [] };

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
  box.sql("SELECT * FROM memories WHERE kind = 'observation' AND observer NOT IN ('builtin', 'manual') ORDER BY id");
