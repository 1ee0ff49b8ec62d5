/** Calls to the server, typed from its `CALLS` table. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { InferInput } from "valibot";
import { errorMessage } from "../../core/errors.ts";
import type { CALLS } from "../server.ts";
import { SECRET } from "./route.ts";
import { pageState } from "./state.ts";

const PULSE_MS = 700;

type Name = keyof typeof CALLS;
export type Input<Called extends Name> = InferInput<(typeof CALLS)[Called]["schema"]>;
export type ApiResult<Called extends Name> = Awaited<ReturnType<(typeof CALLS)[Called]["run"]>>;

export const connected = pageState(true);
/** Incremented whenever what is shown may be out of date. */
const revision = pageState(0);

const refresh = (): void => revision.set(revision.value + 1);

// Files may have been edited while the user was elsewhere, which changes freshness but not the store.
addEventListener("focus", refresh);

async function ask<Called extends Name>(name: Called, input: Input<Called>): Promise<ApiResult<Called>> {
  const request = { method: "POST", headers: { "X-Mem-Key": SECRET }, body: JSON.stringify(input) };
  const response = await fetch(`/api/${name}`, request).catch(() => undefined);
  connected.set(response !== undefined && response.status !== 403);
  if (!response) throw new Error("`mem view` has stopped");
  if (!response.ok) throw new Error((await response.text()) || `the request was refused (${response.status})`);
  return (await response.json()) as ApiResult<Called>;
}

/** A call that changes something, after which all that is shown is loaded again. */
export const act: typeof ask = (name, input) => ask(name, input).finally(refresh);

/** Polls the server while the page is visible, and reloads what is shown whenever the store changes. */
export async function watchStore(last?: string): Promise<void> {
  const stamp = document.hidden && last ? last : await ask("pulse", {}).catch(() => last);
  if (stamp !== last) refresh();
  setTimeout(() => watchStore(stamp), PULSE_MS);
}

/** `data` is kept while a newer answer loads. It answers `input`, and is `stale` if the input has changed since. */
type Answer<Called extends Name> = { data?: ApiResult<Called>; input?: Input<Called>; error?: string; stale: boolean };

/**
 * A call's answer, fetched again when the input or the store changes. A slow call passes `round`, and is refetched when
 * that changes instead of the store. One request runs at a time, so fast typing never queues work.
 */
export function useAnswer<Called extends Name>(name: Called, input: Input<Called>, round?: number): Answer<Called> {
  const question = JSON.stringify([name, input, round]);
  const version = round ?? revision.value;
  const [last, setLast] = useState<Partial<Answer<Called> & { question: string; version: number }>>({});
  const busy = useRef(false);
  useLayoutEffect(() => {
    if (busy.current || (last.question === question && last.version === version)) return;
    busy.current = true;
    function settle(outcome: typeof last): void {
      busy.current = false;
      setLast({ ...outcome, question, version });
    }
    ask(name, input).then(
      (data) => settle({ data, input }),
      // When the server has stopped, the old answer is kept, so that text being typed is not lost.
      (error) => settle(connected.value ? { error: errorMessage(error) } : last),
    );
  });
  return { ...last, stale: last.question !== question };
}
