import { join } from "node:path";
import { compile, ROOT } from "./compile.ts";

await compile(join(ROOT, "src/main.ts"), { outfile: join(ROOT, "dist/mem") });
