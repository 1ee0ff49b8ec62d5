/** How the viewer's HTTP calls are declared and run. */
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
  /** Distils the events that are waiting. */
  catchUp(db: Db): Promise<void>;
}

export interface Context extends Viewer {
  /** Opened on first use and closed with the request, so that nothing is held between requests. */
  readonly db: Db;
  /** The project and the search filters that the input names. */
  readonly scope: ReturnType<typeof parseFilter>;
}

export const COUNT = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
/** The `project` field: `all`, or what `--project` takes. The default is the working folder's project. */
export const IN_PROJECT = { project: v.optional(v.string()) };

/** One thing that the page can ask for: the fields of its JSON body, and the function that answers it. */
export function call<Fields extends v.ObjectEntries, Output>(
  fields: Fields,
  answer: (input: v.InferOutput<v.ObjectSchema<Fields, undefined>>, context: Context) => Output | Promise<Output>,
): { schema: v.ObjectSchema<Fields, undefined>; run(body: string, viewer: Viewer): Promise<Output> } {
  const schema = v.object(fields);
  async function run(body: string, viewer: Viewer): Promise<Output> {
    const { success, output, issues } = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), body);
    if (!success) throw new UsageError(`the request's ${v.getDotPath(issues[0]) ?? "body"} is not valid`);
    const { project, ...filters }: { project?: string } = output;
    using opened = new DisposableStack();
    let db: Db | undefined;
    return await answer(output, {
      ...viewer,
      get db() {
        db ??= opened.use(openForReading());
        return db;
      },
      get scope() {
        return parseFilter(this.db, project === "all" ? { ...filters, allProjects: true } : { ...filters, project });
      },
    });
  }
  return { schema, run };
}
