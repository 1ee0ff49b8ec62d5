import type { Pass } from "./pass.ts";

export const refine: Pass = async () => {};
