export { insertRow, type Param, run, selectAs, selectColumn, selectRows } from "./database.ts";
