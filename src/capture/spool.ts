/** Scrubbed events that could not be written to the database, one file per hook run, until a drain stores them. */
import { deleteCopies, listCopies, readNewestCopy, writeWithFallback } from "../core/fallback-folder.ts";
import { dataPath } from "../core/files.ts";
import { parseObject } from "../core/lines.ts";
import { log } from "../log/log.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import type { Settings } from "../settings/all.ts";
import { type Db, IN_LIST, run, write } from "../store/database.ts";
import { sessionKey } from "../store/tombstones.ts";
import { append, type Entry, readImportStamp, setImportStamp } from "./journal.ts";

const FILES_PER_TRANSACTION = 100;

const spoolPath = (name = ""): string => `spool/${name}`;
const sessionTag = (host: string, session: string): string => sessionKey(host, session).slice(0, 12);

/** Oldest first. A name starts with its time in milliseconds. */
export function spooledFiles(): string[] {
  return listCopies(spoolPath()).filter((name) => name.endsWith(".json"));
}

export function damagedSpoolFiles(): string[] {
  return listCopies(spoolPath()).flatMap((name) => (name.endsWith(".damaged") ? dataPath(spoolPath(name)) : []));
}

export function hasSpooled(host: string, session: string): boolean {
  const tag = sessionTag(host, session);
  return spooledFiles().some((name) => name.includes(tag));
}

export function spool(entries: Entry[]): void {
  const first = entries[0]?.draft;
  if (!first) return;
  const name = `${Date.now()}-${sessionTag(first.host, first.session)}-${process.pid}-${Math.floor(Math.random() * 1e6)}.json`;
  writeWithFallback(spoolPath(name), JSON.stringify({ entries }));
}

/** Moves the oldest files into the journal. The same commit marks each file as imported, so none is added twice. */
export function takeSpool(db: Db, settings: Settings, maxFiles = Number.POSITIVE_INFINITY): void {
  const names = spooledFiles().slice(0, maxFiles);
  for (let i = 0; i < names.length; i += FILES_PER_TRANSACTION) {
    const paths = names.slice(i, i + FILES_PER_TRANSACTION).map((name) => spoolPath(name));
    write(db, () => {
      for (const path of paths.filter((own) => readImportStamp(db, own) === undefined)) {
        takeFile(db, path, settings);
        setImportStamp(db, path, "");
      }
    });
    for (const path of paths) deleteCopies(path);
    run(db, `DELETE FROM imported_files WHERE path ${IN_LIST}`, paths);
  }
}

function takeFile(db: Db, path: string, settings: Settings): void {
  const text = readNewestCopy(path);
  if (text === undefined) return;
  const entries = parseObject(text)?.entries as Entry[] | undefined;
  if (!Array.isArray(entries)) {
    writeWithFallback(`${path}.damaged`, text);
    log("error", "spool", `${path} is damaged and was set aside`);
    return;
  }
  // Events also wait here while the settings cannot be read, so exclusions are checked again.
  // Switching mem off later does not discard what was captured before.
  const rules = { ...settings, disabled: false };
  for (const entry of entries)
    if (!whyExcluded({ ...entry.place, cwd: entry.draft.cwd }, rules)) append(db, entry, { via: "hook" });
}
