export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

const twoDigits = (value: number): string => String(value).padStart(2, "0");

/** `2027-01-31`, in local time. */
export function formatDay(time: number): string {
  const date = new Date(time);
  return `${date.getFullYear()}-${twoDigits(date.getMonth() + 1)}-${twoDigits(date.getDate())}`;
}

/** `2027-01-31 14:05`, in local time. */
export function formatMinute(time: number): string {
  const date = new Date(time);
  return `${formatDay(time)} ${twoDigits(date.getHours())}:${twoDigits(date.getMinutes())}`;
}

/** `40 s`, `5 min`, `3 h` or `12 days`. */
export function duration(ms: number): string {
  if (ms < 2 * MINUTE_MS) return `${Math.max(0, Math.round(ms / 1000))} s`;
  if (ms < 2 * HOUR_MS) return `${Math.round(ms / MINUTE_MS)} min`;
  return ms < 2 * DAY_MS ? `${Math.round(ms / HOUR_MS)} h` : `${Math.round(ms / DAY_MS)} days`;
}
