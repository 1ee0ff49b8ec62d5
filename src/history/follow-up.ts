export { noteOutcomes as followUp } from "./log.ts";
