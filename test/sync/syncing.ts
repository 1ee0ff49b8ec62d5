import { bareRepository, device, STATE } from "../export/support.ts";

export const stateOf = (box) => box.sql(`${STATE} WHERE m.kind != 'passage' ORDER BY m.gid`);

export async function sync(...boxes) {
  for (const box of boxes) await box.ok(["sync"]);
}

async function joined(flags, ...settings) {
  const url = bareRepository();
  const boxes = settings.map(device);
  for (const box of boxes) await box.ok(["sync", "init", url, ...flags]);
  return [url, ...boxes];
}

export const pair = (first = {}, second = {}) => joined([], first, second);
export const team = () => joined(["--team", "--yes"], { syncAuthor: "first" }, { syncAuthor: "second" });

export const syncCheck = async (box) =>
  JSON.parse((await box.mem(["doctor", "--json"])).stdout).checks.find(({ name }) => name === "sync");

/** Adds a branch with these files to the remote, as another program might write it. */
export function pushFiles(box, url, branch, contents) {
  const name = `by-hand-${crypto.randomUUID()}`;
  const folder = box.repo(name);
  for (const [index, content] of contents.entries()) box.write(`${name}/${index}.jsonl`, content);
  box.git(folder, "add", ".");
  box.git(folder, "commit", "-qm", "x");
  box.git(folder, "push", "-q", url, `HEAD:refs/heads/mem/${branch}`);
}

export const pushLines = (box, url, branch, records) =>
  pushFiles(box, url, branch, [`\ufeff${records.map((record) => JSON.stringify(record)).join("\r\n\r\n")}`]);
