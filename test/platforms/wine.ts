/** Runs the Windows executable: under Wine on Linux, or as it is on Windows. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildTarget } from "../../build/release.ts";
import { scratch } from "../support/scratch.ts";

const MINGW = Bun.which("x86_64-w64-mingw32-gcc");
const native = process.platform === "win32";

export const canRunWindows = native || Boolean(Bun.which("wine") && MINGW);

/** Wine 8 lacks two functions that Bun imports. One gets a library that forwards it, and the other a harmless stand-in. */
async function prepareWine(executable) {
  const env = { PATH: process.env.PATH, HOME: scratch(), WINEPREFIX: scratch(), WINEDEBUG: "-all", LANG: "C.UTF-8" };
  // No display, and no offer to download Mono or Gecko.
  env.WINEDLLOVERRIDES = "mscoree,mshtml,winemenubuilder.exe=";
  await Bun.spawn(["wineboot", "--init"], { env, stdio: ["ignore", "ignore", "ignore"] }).exited;
  const definition = join(env.HOME, "forward.def");
  writeFileSync(definition, "LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n");
  await Bun.$`${MINGW} -shared -nostdlib ${definition} -o ${env.WINEPREFIX}/drive_c/windows/system32/bcryptprimitives.dll`.quiet();
  const bytes = readFileSync(executable);
  const missing = "DiscardVirtualMemory";
  for (let at = bytes.indexOf(missing); at >= 0; at = bytes.indexOf(missing, at))
    bytes.write("VirtualUnlock".padEnd(missing.length, "\0"), at);
  writeFileSync(executable, bytes);
  return env;
}

/** `spawn` starts a Windows program with these variables, and `toWindows` spells a path of this system for it. */
export async function windowsMachine() {
  const folder = scratch();
  if (!native) await buildTarget("windows-x64", folder);
  const executable = native ? (process.env.MEM_TEST_EXECUTABLE ?? "dist/mem.exe") : join(folder, "mem-windows-x64.exe");
  const base = native ? { SYSTEMROOT: process.env.SYSTEMROOT, TEMP: folder } : await prepareWine(executable);
  const toWindows = (path) => (native ? path : `Z:${path.replaceAll("/", "\\")}`);
  /** Ends every program of this scratch prefix, and no other. */
  const stopWine = () =>
    native || ["--kill", "--wait"].map((flag) => Bun.spawnSync(["wineserver", flag], { env: base }));

  function spawn(command, variables, cwd, stdin = "") {
    const [script, input, output] = ["cmd", "in", "out"].map((end) => join(folder, `${crypto.randomUUID()}.${end}`));
    writeFileSync(input, stdin);
    writeFileSync(output, "");
    // Wine sets USERPROFILE and AppData itself, and Bun cannot use the streams that Wine inherits. So cmd sets both up.
    const settings = Object.keys(variables).map((name) => `set "${name}=%TEST_${name}%"`);
    const redirected = `%TEST_COMMAND% <"${toWindows(input)}" >"${toWindows(output)}" 2>&1`;
    writeFileSync(script, ["@echo off", ...settings, redirected, "exit %ERRORLEVEL%"].join("\r\n"));
    const passed = Object.entries({ ...variables, COMMAND: command }).map(([name, value]) => [`TEST_${name}`, value]);
    const shell = native ? [process.env.COMSPEC] : ["wine", "cmd"];
    const env = { ...base, ...Object.fromEntries(passed) };
    const child = Bun.spawn([...shell, "/c", toWindows(script)], { cwd, env, stdio: ["ignore", "ignore", "ignore"] });
    const read = () => readFileSync(output, "utf8");
    const finished = child.exited.then((code) => ({ code, output: read() }));
    async function stop() {
      if (native) Bun.spawnSync(["taskkill", "/f", "/t", "/pid", String(child.pid)]);
      else stopWine();
      await finished;
    }
    return { finished, output: read, stop };
  }

  return { executable, toWindows, spawn, [Symbol.dispose]: stopWine };
}
