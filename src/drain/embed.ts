import type { Pass } from "./pass.ts";

export const embed: Pass = async () => {};
