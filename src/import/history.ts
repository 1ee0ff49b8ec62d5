/** The history that hosts keep in their usual places on this machine. */
import { statIfExists } from "../core/files.ts";
import { TRANSCRIPT_FORMATS } from "../hosts/transcripts/formats.ts";

/** `paths` are in the order in which to import them, and `newest` is when the last of them was written. */
type HostHistory = { host: string; paths: string[]; bytes: number; newest: number };

/** Oldest first, so that a session comes before its forks and subagents. Links to folders are not followed. */
export function listFiles(folder: string, pattern: string): string[] {
  if (!statIfExists(folder)?.isDirectory()) return [];
  const paths = new Bun.Glob(pattern).scanSync({ cwd: folder, absolute: true, dot: true, onlyFiles: false });
  const files = [...paths].sort().flatMap((path) => {
    const stat = statIfExists(path);
    return stat?.isDirectory() ? [] : { path, late: Number(path.includes("subagents")), born: stat?.birthtimeMs ?? 0 };
  });
  return files.sort((a, b) => a.late - b.late || a.born - b.born).map(({ path }) => path);
}

/** The size of a file and the time of its last change, which for a database may be in its write-ahead log. */
export function measureFile(path: string): { bytes: number; time: number } {
  const [file, log] = [path, `${path}-wal`].map((name) => statIfExists(name));
  return { bytes: (file?.size ?? 0) + (log?.size ?? 0), time: Math.max(file?.mtimeMs ?? 0, log?.mtimeMs ?? 0) };
}

/** The hosts that have history, or only the named one. Files last written before `since` are left out. */
export function findHistory({ host, since = 0 }: { host?: string; since?: number } = {}): HostHistory[] {
  return TRANSCRIPT_FORMATS.filter((format) => (host ?? format.host) === format.host).flatMap((format) => {
    const { patterns = ["**/*.{jsonl,jsonl.zst,jsonl.gz}"] } = format;
    const files = format
      .folders()
      .flatMap((folder) => patterns.flatMap((pattern) => listFiles(folder, pattern)))
      .map((path) => ({ path, ...measureFile(path) }))
      .filter(({ time }) => time >= since);
    const bytes = files.reduce((sum, file) => sum + file.bytes, 0);
    const newest = files.reduce((latest, { time }) => Math.max(latest, time), 0);
    return files.length > 0 ? { host: format.host, paths: files.map(({ path }) => path), bytes, newest } : [];
  });
}
