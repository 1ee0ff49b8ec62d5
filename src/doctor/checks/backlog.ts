import { damagedSpoolFiles, spooledFiles } from "../../capture/spool.ts";
import type { Check } from "../../core/check.ts";
import { plural } from "../../core/text.ts";
import { duration, HOUR_MS } from "../../core/time.ts";
import { backlog } from "../../store/turns.ts";
import type { Patient } from "../check.ts";

export default function examine({ db }: Patient): Check[] {
  const name = "backlog";
  const journal = db && backlog(db);
  const spooled = spooledFiles();
  const [damaged] = damagedSpoolFiles();
  if (journal?.setAside) {
    const detail = `${plural(journal.setAside, "turn")} set aside: ${journal.lastError}. \`mem drain\` tries them again.`;
    return [{ name, status: "fail", detail }];
  }
  const cut = `${damaged} was cut short and cannot be taken in. Read it, then delete it.`;
  if (damaged) return [{ name, status: "warn", detail: cut }];
  const events = (journal?.events ?? 0) + spooled.length;
  if (events === 0) return [{ name, status: "ok", detail: "Nothing is waiting." }];
  const age = Date.now() - Math.min(journal?.since ?? Date.now(), Number.parseInt(spooled[0] ?? "", 10) || Date.now());
  const detail = `${plural(events, "event")} waiting (${spooled.length} in the spool), the oldest for ${duration(age)}.`;
  const isOld = age > HOUR_MS;
  return [{ name, status: isOld ? "warn" : "ok", detail: isOld ? `${detail} Run \`mem drain\`.` : detail }];
}
