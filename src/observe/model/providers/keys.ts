/**
 * A key goes only to the provider that it belongs to. Settings do not say which that is, so a key belongs to the
 * provider and address that it was first seen with, and an address left in the file to its first provider.
 */
import { digestOf } from "../../../core/text.ts";
import type { Db } from "../../../store/database.ts";
import { readState, writeState } from "../../../store/state.ts";
import { PRESETS, type Preset } from "./presets.ts";

const stateKey = (value: string): string => `observer.owner ${digestOf(value)}`;

/** Whom a key or an address was first seen with. One that is new is `claimant`'s from now on. */
export function findOwner(db: Db, value: string, claimant?: string): string | undefined {
  const owner = readState<string>(db, stateKey(value));
  if (!owner && claimant) writeState(db, stateKey(value), claimant);
  return owner ?? claimant;
}

export function clearOwner(db: Db, value: string): void {
  writeState(db, stateKey(value), undefined);
}

/** The service whose own address this is. */
export function findService(url: string): Preset | undefined {
  const origin = URL.parse(url)?.origin;
  return Object.values(PRESETS).find(
    (preset) => preset.kind === "hosted" && URL.parse(preset.url ?? "")?.origin === origin,
  );
}

/**
 * `key` is the value of `setting`, and `otherKey` the other observer's, which serves when both are one provider's.
 * `withheld` says why a key that is set is not sent.
 */
export function chooseKey(
  db: Db,
  { provider, url, setting, key, otherKey }: Record<"provider" | "url" | "setting" | "key" | "otherKey", string>,
): { key: string; withheld?: string } {
  const claimant = `${provider} at ${url.replace(/\/v1$/, "")}`;
  const service = findService(url);
  const issuer = Object.values(PRESETS).find(({ keyPrefix }) => keyPrefix?.test(key));
  const foreign = service && issuer && issuer !== service;
  const owner = key && (foreign ? issuer.label : findOwner(db, key, claimant));
  if (owner === claimant) return { key };
  if (otherKey && findOwner(db, otherKey) === claimant) return { key: otherKey };
  const cure = foreign ? "" : " If it is right for this one too, run `mem refine --confirm-key`";
  return {
    key: process.env[service?.keyVariable ?? ""]?.trim() ?? "",
    withheld: owner ? `${setting} belongs to ${owner}, so it is not sent here.${cure}` : undefined,
  };
}
