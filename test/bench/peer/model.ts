/** The peer's model, which answers at once. It is a worker, because timing a process blocks the main thread. */
const OBSERVATION = (n) =>
  `<observation><type>discovery</type><title>Commit ${n} was reviewed</title><facts><fact>Nothing needs to change</fact></facts>` +
  `<narrative>The agent read commit ${n}.</narrative><concepts><concept>how-it-works</concept></concepts></observation>`;
const SUMMARY =
  "<summary><request>Review</request><investigated>Commits</investigated><learned>Nothing</learned>" +
  "<completed>The review</completed><next_steps>None</next_steps></summary>";

let answered = 0;

const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  async fetch(request) {
    const last = JSON.stringify((await request.json()).messages.at(-1));
    const content = last.includes("what_happened")
      ? OBSERVATION(answered++)
      : last.includes("next_steps")
        ? SUMMARY
        : "Ready.";
    const usage = { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 };
    return Response.json({ choices: [{ message: { role: "assistant", content }, finish_reason: "stop" }], usage });
  },
});

postMessage(`${server.url.origin}/v1`);
