/** What a hook tells the model, in at most `CONTEXT_CEILING_BYTES` altogether. */
import { frame, quoteStart } from "../core/frame.ts";
import { locate, type Place } from "../core/place.ts";
import type { Answer, Delivery, Occasion } from "../hosts/host.ts";
import { clearFault, listFaults, raiseFault, takeUnreported } from "../log/faults.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { findProject } from "../projects/projects.ts";
import { type Audience, type Injected, type Injection, listShown, logInjected } from "../recall/inject/audience.ts";
import { CONTEXT_CEILING_BYTES } from "../settings/all.ts";
import { isStoreFailure, openForReading } from "../store/database.ts";
import { findSession } from "../store/sessions.ts";
import { LOCK_WAIT_MS, type Run, reportFailure } from "./run.ts";
import { takeSpool } from "./spool.ts";

const WARNING_CHARS = 600;
/** A session-start hook stores up to this many spool files itself, so that its briefing includes their events. */
const SPOOLED_FILES = 50;

const has = (occasions: Occasion[], wanted: Occasion["on"]): boolean => occasions.some(({ on }) => on === wanted);

function takeWarning({ problems, faults }: Run): string | undefined {
  if (problems.length > 0) raiseFault("settings", problems.join(" "));
  else clearFault("settings");
  const all = new Map([...listFaults(), ...faults].map((fault) => [fault.name, fault]));
  const untold = takeUnreported([...all.values()]).map((fault) => fault.message);
  return untold.length > 0
    ? `mem has a problem: ${quoteStart(untold.join("; "), WARNING_CHARS)} (\`mem doctor\` says what to do)`
    : undefined;
}

/** Runs a write that the answer does not depend on. A failure is reported and not thrown. */
function bestEffort<Result>(run: Run, work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    return reportFailure(run, "database", error);
  }
}

async function recallFor(occasion: Occasion, audience: Audience, warning?: string): Promise<Injection | undefined> {
  return occasion.on === "start" || occasion.on === "subagent"
    ? (await import("./brief.ts")).briefFor(occasion, audience, warning)
    : (await import("../recall/inject/mid-session.ts")).recallMidSession(occasion, audience);
}

const canShowNotice = (delivery: Delivery): boolean => delivery.render({ notice: "x" }) !== delivery.render({});

async function recallAll(run: Run, delivery: Delivery, place: Place, warning?: string): Promise<Answer> {
  // A briefing needs only to read the store.
  run.db ??= openForReading(LOCK_WAIT_MS);
  const { db, settings } = run;
  const { host, agent = "" } = delivery;
  const starting = has(delivery.occasions, "start");
  if (starting) bestEffort(run, () => takeSpool(db, settings, SPOOLED_FILES));
  const project = findProject(db, place);
  if (!project) return {};
  const session = findSession(db, host, delivery.session);
  const shown = new Set(session ? listShown(db, session.id, agent) : []);
  const audience = { db, settings, place, project, host, session, agent, shown, roomBytes: CONTEXT_CEILING_BYTES };

  // A host that has no start event reports a resume with every prompt. Ignore that once the session has been briefed.
  const perPrompt = session?.briefedAt && has(delivery.occasions, "prompt");
  const occasions = delivery.occasions.filter(
    (occasion) => !(perPrompt && occasion.on === "start" && occasion.source === "resume"),
  );
  const given: Injected[] = [];
  for (const occasion of occasions) {
    if (occasion.on === "read" && occasion.gate) {
      const deny = await (await import("../recall/inject/read-gate.ts")).gateRead(occasion, audience);
      if (deny) return { deny };
    }
    const injection = await recallFor(occasion, audience, warning);
    if (!injection?.text) continue;
    given.push({ ...injection, occasion: occasion.on });
    audience.roomBytes -= Buffer.byteLength(injection.text) + 1;
    for (const id of injection.ids) shown.add(id);
  }
  // If this write fails, a memory may be shown again later, which is better than not showing it now.
  if (delivery.session && (given.length > 0 || has(occasions, "start")))
    bestEffort(run, () => logInjected(audience, given, occasions));
  const context = given.map(({ text }) => text).join("\n") || undefined;
  const mayNotify = session?.attended && !agent && !warning && (has(occasions, "start") || has(occasions, "prompt"));
  if (!mayNotify || !canShowNotice(delivery)) return { context };
  const { takeNotice } = await import("../recall/rules.ts");
  return { context, notice: bestEffort(run, () => takeNotice(db, project.id, starting)) };
}

/** A session's start also warns of faults, even when nothing can be recalled. */
export async function answerHost(run: Run, delivery: Delivery): Promise<Answer> {
  const place = locate(delivery.cwd);
  if (whyExcluded({ ...place, cwd: delivery.cwd }, run.settings)) return {};
  const starting = has(delivery.occasions, "start");
  let warning = starting ? takeWarning(run) : undefined;
  let answer: Answer = {};
  try {
    if (!run.unsure) answer = await recallAll(run, delivery, place, warning);
  } catch (error) {
    reportFailure(run, isStoreFailure(error) ? "database" : "recall", error);
    warning ??= starting ? takeWarning(run) : undefined;
  }
  return warning ? { context: answer.context ?? frame(warning, []), notice: warning } : answer;
}
