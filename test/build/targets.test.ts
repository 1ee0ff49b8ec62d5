import { expect, test } from "bun:test";
import { join } from "node:path";
import { ROOT } from "../../build/compile.ts";

// npm installs only the machine's own package, so asking for another platform's would stop the build there.
test.each([
  ["linux", "arm64", "sqlite-vec-linux-arm64/vec0.so"],
  ["darwin", "arm64", "sqlite-vec-darwin-arm64/vec0.dylib"],
  ["win32", "x64", "sqlite-vec-windows-x64/vec0.dll"],
])("a build for %s %s asks only for %s", async (platform, arch, library) => {
  const asked = [];
  const note = ({ path }) => {
    asked.push(path);
    return { path, external: true };
  };
  await Bun.build({
    entrypoints: [join(ROOT, "src/embed/sqlite-vec.ts")],
    target: "bun",
    minify: { syntax: true },
    define: { "process.platform": `"${platform}"`, "process.arch": `"${arch}"` },
    plugins: [{ name: "libraries", setup: (build) => void build.onResolve({ filter: /^sqlite-vec/ }, note) }],
  });
  expect(asked).toEqual([library]);
});
