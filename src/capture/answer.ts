/** What a hook tells the model. All of it together stays under the ceiling. */

import { frame, quote } from "../core/frame.ts";
import { locate } from "../core/place.ts";
import { byteLength, clip } from "../core/text.ts";
import type { Answer, Delivery, Occasion } from "../hosts/host.ts";
import { clearFault, type Fault, listFaults, raiseFault, takeUntold } from "../log/faults.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { findProject } from "../projects/projects.ts";
import type { Audience, Injection } from "../recall/inject/audience.ts";
import { clearShown, noteBriefed, noteShown, noteTold, shownIn } from "../recall/inject/shown.ts";
import type { Settings } from "../settings/all.ts";
import { CONTEXT_CEILING_BYTES } from "../settings/briefing.ts";
import { type Db, isStoreFailure, write } from "../store/database.ts";
import { findSession } from "../store/sessions.ts";
import { takeSpool } from "./spool.ts";

const WARNING_CHARS = 600;
/** A session's start takes up this much of the spool itself, so that its briefing knows those events. */
const SPOOLED_FILES = 50;

type Given = Injection & { occasion: string };

export interface Circumstances {
  settings: Settings;
  problems: string[];
  unsure: boolean;
  /** Met in this run. They may not have reached the disk. */
  faults: Fault[];
  database(): Db;
  fail(name: string, error: unknown): void;
}

function takeWarning({ problems, faults }: Circumstances): string | undefined {
  if (problems.length > 0) raiseFault("settings", problems.join(" "));
  else clearFault("settings");
  const all = new Map([...listFaults(), ...faults].map((fault) => [fault.name, fault]));
  const untold = takeUntold([...all.values()]).map((fault) => fault.message);
  return untold.length > 0
    ? `mem has a problem: ${clip(quote(untold.join("; ")), WARNING_CHARS)} (\`mem doctor\` says what to do)`
    : undefined;
}

/** A write that the answer does not depend on. */
function bestEffort({ fail }: Circumstances, work: () => void): void {
  try {
    work();
  } catch (error) {
    fail("database", error);
  }
}

async function recallFor(occasion: Occasion, audience: Audience, warning?: string): Promise<Injection | undefined> {
  if (occasion.on === "start" || occasion.on === "subagent") {
    const { briefFor } = await import("./brief.ts");
    return briefFor(occasion, audience, warning);
  }
  const { recallInTime } = await import("../recall/inject/in-time.ts");
  return recallInTime(occasion, audience);
}

/** Noting is best effort: with the database locked, a memory may be shown twice rather than not at all. */
function noteGiven({ db, project, session, agent }: Audience, given: Given[], occasions: Occasion[]): void {
  write(db, () => {
    for (const told of given) noteTold(db, { ...told, projectId: project.id, sessionId: session?.id });
    if (!session) return;
    const window = { sessionId: session.id, agent };
    if (occasions.some((occasion) => occasion.on === "start" && occasion.source === "compact")) clearShown(db, window);
    noteShown(
      db,
      window,
      given.flatMap(({ ids }) => ids),
    );
    if (occasions.some(({ on }) => on === "start")) noteBriefed(db, session.id, Date.now());
  });
}

const canShowNotice = (delivery: Delivery): boolean => delivery.render({ notice: "x" }) !== delivery.render({});

async function recallAll(delivery: Delivery, circumstances: Circumstances, warning?: string): Promise<Answer> {
  const { settings } = circumstances;
  const place = locate(delivery.cwd);
  const db = circumstances.database();
  const starting = delivery.occasions.some(({ on }) => on === "start");
  if (starting) bestEffort(circumstances, () => takeSpool(db, settings, SPOOLED_FILES));
  const project = findProject(db, place);
  if (!project) return {};
  const session = findSession(db, delivery.host, delivery.session);
  const agent = delivery.agent ?? "";
  const shown = session ? shownIn(db, { sessionId: session.id, agent }) : new Set<number>();
  const audience: Audience = {
    db,
    settings,
    place,
    project,
    host: delivery.host,
    session,
    agent,
    shown,
    roomBytes: CONTEXT_CEILING_BYTES,
  };

  // A host that has no start event reports a resume with every prompt.
  const perPrompt = session?.briefedAt && delivery.occasions.some(({ on }) => on === "prompt");
  const occasions = delivery.occasions.filter(
    (occasion) => !(perPrompt && occasion.on === "start" && occasion.source === "resume"),
  );
  const given: Given[] = [];
  for (const occasion of occasions) {
    if (occasion.on === "read" && occasion.gate) {
      const deny = await (await import("../recall/inject/read-gate.ts")).gateRead(occasion, audience);
      if (deny) return { deny };
    }
    const injection = await recallFor(occasion, audience, warning);
    if (!injection?.text) continue;
    given.push({ ...injection, occasion: occasion.on });
    audience.roomBytes -= byteLength(injection.text) + 1;
    for (const id of injection.ids) shown.add(id);
  }
  if (delivery.session && (given.length > 0 || occasions.some(({ on }) => on === "start")))
    bestEffort(circumstances, () => noteGiven(audience, given, occasions));
  const answer: Answer = { context: given.map(({ text }) => text).join("\n") || undefined };
  const mayNotify =
    session?.attended && !agent && !warning && occasions.some(({ on }) => on === "start" || on === "prompt");
  if (mayNotify && canShowNotice(delivery)) {
    const { takeNotice } = await import("../recall/rule-notice.ts");
    bestEffort(circumstances, () => Object.assign(answer, { notice: takeNotice(db, project.id, starting) }));
  }
  return answer;
}

export async function inject(delivery: Delivery, circumstances: Circumstances): Promise<Answer> {
  if (whyExcluded({ ...locate(delivery.cwd), cwd: delivery.cwd }, circumstances.settings)) return {};
  const starting = delivery.occasions.some(({ on }) => on === "start");
  let warning = starting ? takeWarning(circumstances) : undefined;
  let answer: Answer = {};
  try {
    if (!circumstances.unsure) answer = await recallAll(delivery, circumstances, warning);
  } catch (error) {
    circumstances.fail(isStoreFailure(error) ? "database" : "recall", error);
    warning ??= starting ? takeWarning(circumstances) : undefined;
  }
  return warning ? { context: answer.context ?? frame(warning, []), notice: warning } : answer;
}
