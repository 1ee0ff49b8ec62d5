/** The third pass: a model's observations, if the user chose one. With `builtin`, none of its code is loaded. */
import { MemError } from "../core/errors.ts";
import { listFaults } from "../log/faults.ts";
import { lacksVariables, noteVariables } from "../observe/model/refining/variables.ts";
import type { Pass } from "../store/pass.ts";

export const refine: Pass = async (context) => {
  const { db, settings, foreground } = context;
  if (!foreground && lacksVariables(db, settings)) {
    // This drain cannot reach the provider, so it cannot say that the provider's fault has ended.
    const fault = listFaults().find(({ name }) => name === "observer");
    if (fault) throw new MemError(fault.message);
  } else if (settings.provider !== "builtin")
    await (await import("../observe/model/refining/pass.ts")).refineWithModel(context);
  else if (foreground) noteVariables(db, settings.provider, []);
};
