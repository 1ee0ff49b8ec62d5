export { reportLifting, reportRepeat, reportRule } from "./save.ts";
