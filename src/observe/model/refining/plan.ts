export { planRefining } from "../batch.ts";
