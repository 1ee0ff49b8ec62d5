import { spooledFiles, takeSpool } from "../capture/spool.ts";
import { MemError } from "../core/errors.ts";
import { locate } from "../core/place.ts";
import { TRANSCRIPT_FORMATS } from "../hosts/transcripts/formats.ts";
import { backfill } from "../import/backfill.ts";
import { importer, importTranscript } from "../import/transcripts.ts";
import { serveHookless } from "../install/hookless.ts";
import { distil } from "../observe/distil.ts";
import { whyExcluded } from "../privacy/exclusion.ts";
import { sweepMarks } from "../privacy/marks.ts";
import { findProject } from "../projects/projects.ts";
import { loadConfig } from "../settings/load.ts";
import type { Intake } from "./drain.ts";

/** How events that no hook could journal get in, at the start of each drain. */
export const INTAKE: Intake = {
  async intake({ db }) {
    sweepMarks(db);
    const { settings, unsure, problems } = loadConfig();
    if (unsure && spooledFiles().length > 0)
      throw new MemError(`events wait until the settings are mended. ${problems.join(" ")}`);
    if (unsure) return;
    takeSpool(db, settings);
    backfill(db, settings, TRANSCRIPT_FORMATS);
  },
  async hosts(context) {
    const { db } = context;
    const { settings, unsure } = loadConfig();
    if (unsure || settings.disabled) return;
    await serveHookless({
      importFile: (path, format) => importTranscript(importer(db, settings), path, format),
      distil: () => distil(context),
      async briefing(cwd) {
        const place = locate(cwd);
        const project = whyExcluded({ ...place, cwd }, settings) ? undefined : findProject(db, place);
        if (!project) return "";
        return (await (await import("../capture/brief.ts")).nextBriefing(db, settings, project, place)).text;
      },
    });
  },
};
