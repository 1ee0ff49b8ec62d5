import { loadMarks, type Marks } from "./marks.ts";

export { markOff } from "./marks.ts";

export type Secrecy = Marks;
export const loadSecrecy = loadMarks;

export function lastingSecrecy(host: string, session: string): Marks {
  const { words, secrets, refused, off, expired, tainted } = loadMarks(host, session);
  return { words, secrets, refused, off, expired, tainted: expired && tainted };
}
