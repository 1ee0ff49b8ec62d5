/** An expected failure, whose message tells the user the cause and what to do. */
export class MemError extends Error {}

/** A command was called wrongly: exit code 2. */
export class UsageError extends MemError {}

export function errorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system or SQLite error, such as `ENOENT` or `SQLITE_BUSY`. */
export function errorCode(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

/** What `work` returns, or undefined if it throws. An error that `isExpected` rejects is rethrown. */
export function attempt<Result>(work: () => Result, isExpected?: (error: unknown) => boolean): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (isExpected && !isExpected(error)) throw error;
  }
}

/** Runs `work`. If it throws, the user is told `failure` and then the cause. */
export function explainFailure<Result>(failure: string, work: () => Result): Result {
  try {
    return work();
  } catch (cause) {
    throw new MemError(`${failure}: ${errorMessage(cause)}`, { cause });
  }
}
