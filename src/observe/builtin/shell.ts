export { readSteps as stepsOf } from "./steps.ts";
