import type { Pass } from "./pass.ts";

export const share: Pass = async () => {};
