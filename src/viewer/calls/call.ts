import * as v from "valibot";
import { UsageError } from "../../core/errors.ts";
import type { Place } from "../../core/place.ts";
import { parseFilter } from "../../recall/search/filter.ts";
import { type Db, openForReading } from "../../store/database.ts";

/** What `mem view` hands to the server. */
export interface Viewer {
  here: Place;
  /** The project to start in, when the user named one. */
  projectId?: number;
  /** Takes in and distils whatever waits. */
  catchUp(db: Db): Promise<void>;
}

export interface Context extends Viewer {
  /** Opened on first use and closed with the request, so that nothing is held between requests. */
  readonly db: Db;
}

export interface Call<Input, Output> {
  /** Only the page's types read this. */
  input?: Input;
  run(body: string, viewer: Viewer): Promise<Output>;
}

/** One thing that the page can ask for: the shape of its JSON, and the answer. */
export function call<Schema extends v.GenericSchema, Output>(
  schema: Schema,
  answer: (input: v.InferOutput<Schema>, context: Context) => Output | Promise<Output>,
): Call<v.InferInput<Schema>, Output> {
  return {
    async run(body, viewer) {
      const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), body);
      if (!parsed.success)
        throw new UsageError(`the request's ${v.getDotPath(parsed.issues[0]) ?? "body"} is not valid`);
      let db: Db | undefined;
      try {
        return await answer(parsed.output, {
          ...viewer,
          get db() {
            db ??= openForReading();
            return db;
          },
        });
      } finally {
        db?.close();
      }
    },
  };
}

export const NOTHING = v.object({});
export const COUNT = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const PAGE = { offset: v.optional(COUNT, 0), limit: v.pipe(COUNT, v.maxValue(1000)) };
/** `all`, or what `--project` takes. Without it, the working folder's. */
export const IN_PROJECT = { project: v.optional(v.string()) };

export function readScope(
  { db }: Context,
  { project, ...filters }: { project?: string },
): ReturnType<typeof parseFilter> {
  return parseFilter(db, project === "all" ? { ...filters, allProjects: true } : { ...filters, project });
}
