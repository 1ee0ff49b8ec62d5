/** One line of `mem doctor`. When it is not `ok`, the detail says what to do. */
export interface Check {
  name: string;
  status: "ok" | "warn" | "fail";
  detail: string;
}
