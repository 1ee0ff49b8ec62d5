import type { Check } from "../../core/check.ts";
import { quote } from "../../core/frame.ts";
import { findDuplicates } from "../../projects/duplicates.ts";
import { addressOf } from "../../projects/projects.ts";
import type { Patient } from "../check.ts";

export default function examine({ db }: Patient): Check[] {
  const offers = (db ? findDuplicates(db, true) : []).map(({ from, into }) =>
    quote(
      `${addressOf(from)} may be part of ${addressOf(into)}. If so: \`mem projects merge @${from.id} @${into.id}\``,
    ),
  );
  return offers.length > 0 ? [{ name: "projects", status: "warn", detail: offers.join("\n") }] : [];
}
