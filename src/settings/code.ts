import { flag, integer } from "./declare.ts";

export const code = {
  readGate: flag(false, {
    help: "Deny the first whole read of a large code file that has memories, and give its outline and history instead.",
  }),
  readGateBytes: integer(32 * 1024, { min: 1, max: 1024 * 1024, help: "The smallest file that the read gate stops." }),
};
