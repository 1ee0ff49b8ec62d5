import { join } from "node:path";
import { ROOT } from "../../build/compile.ts";
import { localModel } from "../../src/embed/model.ts";
import { prepareModel } from "../../src/embed/prepare.ts";
import { loadConfig } from "../../src/settings/load.ts";

/** Give this to a sandbox to use the real embedding model. */
export const MODEL_ENV = { MEM_CACHE_DIR: join(ROOT, ".cache") };

/** Downloads the model into `.cache/models`, once for all runs. False when it cannot be had. */
export async function haveModel() {
  const before = process.env.MEM_CACHE_DIR;
  Object.assign(process.env, MODEL_ENV);
  try {
    const { settings } = loadConfig();
    if (!localModel(settings)) await prepareModel(settings, () => {}).catch((error) => console.warn(error.message));
    return Boolean(localModel(settings));
  } finally {
    process.env.MEM_CACHE_DIR = before ?? "";
  }
}
