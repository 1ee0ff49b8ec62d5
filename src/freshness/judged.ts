export { type Judgement, judgedJson, judgeMemories } from "./freshness.ts";
