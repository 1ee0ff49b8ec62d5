export { forgetNow } from "./forget/forget.ts";
export const finishForgetting = async (_db: unknown): Promise<void> => {};
