export { renderHits } from "./search.ts";
