export { listWithheldProjects } from "../projects/lists.ts";
