/** Other users can read a program's arguments, so the browser is given a private file that redirects to the URL. */
import { rmSync } from "node:fs";
import { dataPath, writeAtomic } from "../core/files.ts";
import { MINUTE_MS } from "../core/time.ts";

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ["open"],
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** Resolves to false when no browser could be started. It may not resolve until the browser is closed. */
export async function openInBrowser(url: string): Promise<boolean> {
  const path = dataPath(`view-${process.pid}.html`);
  const remove = (): void => rmSync(path, { force: true });
  try {
    writeAtomic(path, `<!doctype html><title>mem</title><meta http-equiv="refresh" content="0; url=${url}">`);
    process.on("exit", remove);
    setTimeout(remove, MINUTE_MS);
    const opener = OPENERS[process.platform] ?? ["xdg-open"];
    // Detached, so that Ctrl-C does not close a browser that this started. Windows looks for programs in `cwd` first.
    const child = Bun.spawn([...opener, path], {
      cwd: dataPath(),
      stdio: ["ignore", "ignore", "ignore"],
      detached: true,
    });
    return (await child.exited) === 0;
  } catch {
    return false;
  }
}
