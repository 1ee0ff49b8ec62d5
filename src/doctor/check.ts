/** What a check found. Unless it is `ok`, the detail says what to do. Without a name it gets that of its check. */
export type Finding = { name?: string; status: "ok" | "warn" | "fail"; detail: string };

export const ok = (detail: string): Finding => ({ status: "ok", detail });
export const warn = (detail: string): Finding => ({ status: "warn", detail });
export const fail = (detail: string): Finding => ({ status: "fail", detail });
