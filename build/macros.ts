import { readFileSync } from "node:fs";

const IMPORTS_STAY: Bun.BunPlugin = {
  name: "imports stay",
  setup: (build) =>
    void build.onResolve({ filter: /./ }, ({ importer, path }) => (importer ? { path, external: true } : undefined)),
};

/** Bun runs no macros when it compiles to machine code, so each file that calls one is first transpiled alone. */
export async function expandMacros(folder: string): Promise<Bun.BunPlugin> {
  const expanded = new Map<string, string>();
  for (const path of new Bun.Glob("**/*.{ts,tsx}").scanSync({ cwd: folder, absolute: true })) {
    if (!readFileSync(path, "utf8").includes('type: "macro"')) continue;
    const { outputs } = await Bun.build({ entrypoints: [path], target: "bun", plugins: [IMPORTS_STAY] });
    expanded.set(path, (await outputs[0]?.text()) ?? "");
  }
  return {
    name: "expanded macros",
    setup(build) {
      for (const [path, contents] of expanded)
        build.onLoad({ filter: new RegExp(`^${RegExp.escape(path)}$`) }, () => ({ contents, loader: "js" }));
    },
  };
}
