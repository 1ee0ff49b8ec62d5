export { type Plan, planForget } from "./forget/plan.ts";
