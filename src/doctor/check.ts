import { errorMessage, MemError } from "../core/errors.ts";

/** What a check found. Unless it is `ok`, the detail says what to do. Without a name it gets that of its check. */
export type Finding = { name?: string; status: "ok" | "warn" | "fail"; detail: string };
export type CheckResult = Finding | Finding[] | undefined;
export type Check = Required<Finding>;

export const ok = (detail: string): Finding => ({ status: "ok", detail });
export const warn = (detail: string): Finding => ({ status: "warn", detail });
export const fail = (detail: string): Finding => ({ status: "fail", detail });

/** A check that throws has failed, and does not stop the others. */
export async function runCheck(name: string, check: () => CheckResult | Promise<CheckResult>): Promise<Check[]> {
  const found = await Promise.try(check).catch((error) =>
    fail(error instanceof MemError ? error.message : `The check itself failed: ${errorMessage(error)}`),
  );
  return [found ?? []].flat().map((finding) => ({ name, ...finding }));
}
