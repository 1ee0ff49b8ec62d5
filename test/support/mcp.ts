import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { MEM } from "./sandbox.ts";

/** The SDK's client, connected to `mem mcp` in a sandbox. `roots` is a function that returns folders. */
export async function connect(box, { cwd = box.cwd, env = {}, roots } = {}) {
  const client = new Client(
    { name: "test", version: "1" },
    { capabilities: roots ? { roots: { listChanged: true } } : {} },
  );
  if (roots)
    client.setRequestHandler(ListRootsRequestSchema, () => ({
      roots: roots().map((folder) => ({ uri: Bun.pathToFileURL(folder).href })),
    }));
  await client.connect(new StdioClientTransport({ command: MEM, args: ["mcp"], cwd, env: { ...box.env, ...env } }));

  const expecting = (failure) => async (name, args) => {
    const { content, isError = false } = await client.callTool({ name, arguments: args });
    if (isError !== failure) throw new Error(`${name} ${failure ? "did not fail" : "failed"}: ${content[0].text}`);
    return content[0].text;
  };
  /** `call` returns the text of a reply, and `fail` that of an error. Each throws on the other. */
  return { client, call: expecting(false), fail: expecting(true), [Symbol.asyncDispose]: () => client.close() };
}

/** The ids that start the rows of a reply. */
export const idsIn = (text) => [...text.matchAll(/^(?:[→ ] )?#(\d+) /gm)].map(([, id]) => Number(id));
