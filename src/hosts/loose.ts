/** Reads JSON whose shape is not guaranteed. A value of the wrong type reads as empty. */
import { attempt } from "../core/errors.ts";

/** Any JSON value. The type allows any key, as in `row.message?.content`; a missing one gives undefined. */
export type Json = ((string | number | boolean | object) & Fields) | null | undefined;
export interface Fields {
  [key: string]: Json;
}

export function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asFields(value: unknown): Fields {
  return isFields(value) ? value : {};
}

export function asList(value: unknown): Json[] {
  return Array.isArray(value) ? value : [];
}

/** The objects of a list, or only those of one `type`. */
export function asObjects(value: unknown, type?: string): Fields[] {
  return asList(value).filter((item): item is NonNullable<Json> => isFields(item) && (!type || item.type === type));
}

export function asText(value: unknown): string {
  return typeof value === "string" ? value : "";
}

/** A text that is not empty, or undefined. */
export const optional = (value: unknown): string | undefined => asText(value) || undefined;

/** An id, which hosts write as a string or as a number. */
export function asId(value: unknown): string {
  return typeof value === "number" ? String(value) : asText(value);
}

/** The first of these keys that holds a string. */
export function firstText(fields: Fields, keys: string[]): string | undefined {
  return keys.map((key) => fields[key]).find((value) => typeof value === "string");
}

/** Parses a string that starts like JSON: by default, like an object or a list. Any other value stays as it is. */
export function parseIfJson(value: unknown, opening: RegExp = /^\s*[[{]/): Json {
  const parsed = typeof value === "string" && opening.test(value) ? attempt(() => JSON.parse(value)) : undefined;
  return parsed ?? value;
}

export function joinLines(parts: string[]): string {
  return parts.filter(Boolean).join("\n");
}

/** The text of a message's content, which is a string or a list of blocks. Thinking, calls and images are left out. */
export function messageText(content: unknown, separator: string = "\n"): string {
  const texts = asList(content).map((block) => asText(block?.text));
  return asText(content) || texts.filter(Boolean).join(separator);
}

const YEAR_2000_MS = 946_684_800_000;
const YEAR_2200_MS = 7_258_118_400_000;

/** Epoch milliseconds from an ISO date (UTC unless it names a zone), or from an epoch time in s, ms, µs or ns. */
export function parseTime(value: unknown): number | undefined {
  const text = asId(value).trim();
  const count = Number(text);
  const times = Number.isNaN(count)
    ? [Date.parse(text.replace(/^(\d{4}-\d\d-\d\d)[T ](\d\d:[\d:.]+)$/i, "$1T$2Z"))]
    : [count * 1000, count, count / 1000, count / 1e6];
  const time = times.find((ms) => ms >= YEAR_2000_MS && ms < YEAR_2200_MS);
  return time && Math.round(time);
}
