/** Calls to the server, typed by its own table of them. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { errorMessage } from "../../core/errors.ts";
import type { CALLS } from "../server.ts";
import { cell } from "./cell.ts";
import { SECRET } from "./route.ts";

const PULSE_MS = 700;

type Name = keyof typeof CALLS;
export type Input<Called extends Name> = NonNullable<(typeof CALLS)[Called]["input"]>;
export type Output<Called extends Name> = Awaited<ReturnType<(typeof CALLS)[Called]["run"]>>;

export const connected = cell(true);
/** Rises whenever what is shown may be out of date. */
const revision = cell(0);

const refresh = (): void => revision.set(revision.value + 1);

// Files may have been edited meanwhile, which changes freshness but not the store.
addEventListener("focus", refresh);

async function ask<Called extends Name>(name: Called, input: Input<Called>): Promise<Output<Called>> {
  const request = { method: "POST", headers: { "X-Mem-Key": SECRET }, body: JSON.stringify(input) };
  const response = await fetch(`/api/${name}`, request).catch(() => undefined);
  connected.set(response !== undefined && response.status !== 403);
  if (!response) throw new Error("`mem view` has stopped");
  if (!response.ok) throw new Error((await response.text()) || `the request was refused (${response.status})`);
  return (await response.json()) as Output<Called>;
}

/** A call that changes something, after which all that is shown is loaded again. */
export function act<Called extends Name>(name: Called, input: Input<Called>): Promise<Output<Called>> {
  return ask(name, input).finally(refresh);
}

/** Follows the store from now on, while the page can be seen. */
export async function followStore(last?: string): Promise<void> {
  const stamp = document.hidden && last ? last : await ask("pulse", {}).catch(() => last);
  if (stamp !== last) refresh();
  setTimeout(() => followStore(stamp), PULSE_MS);
}

interface Answer<Called extends Name> {
  /** The latest answer, which stays while a newer one is on its way, and the input that it answers. */
  data?: Output<Called>;
  input?: Input<Called>;
  error?: string;
  /** The input has changed since the answer. */
  stale: boolean;
}

/**
 * Asks again when the input or the store changes; with `round`, when that changes instead of the store.
 * One request is under way at a time, so fast typing never queues work.
 */
export function useAnswer<Called extends Name>(name: Called, input: Input<Called>, round?: number): Answer<Called> {
  const question = JSON.stringify([name, input, round]);
  const wanted = `${question} ${round ?? revision.value}`;
  const [last, setLast] = useState<Omit<Answer<Called>, "stale"> & { question?: string; wanted?: string }>({});
  const busy = useRef(false);
  useLayoutEffect(() => {
    if (busy.current || last.wanted === wanted) return;
    busy.current = true;
    ask(name, input)
      .then(
        (data) => ({ data, input }),
        // When the server has stopped, all stays as it was, with whatever is being typed.
        (error) => (connected.value ? { error: errorMessage(error) } : last),
      )
      .then((outcome) => {
        busy.current = false;
        setLast({ ...outcome, question, wanted });
      });
  });
  return { ...last, stale: last.question !== question };
}
