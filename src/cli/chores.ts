import { backfill } from "../capture/backfill.ts";
import { spooledFiles, takeSpool } from "../capture/spool.ts";
import { MemError } from "../core/errors.ts";
import { loadConfig } from "../core/settings/load.ts";
import type { Intake } from "../drain/drain.ts";
import { TRANSCRIPT_FORMATS } from "../hosts/transcripts/formats.ts";

/** How events that no hook could journal get in, at the start of each drain. */
export const INTAKE: Intake = {
  async intake({ db }) {
    const { settings, unsure, problems } = loadConfig();
    if (unsure && spooledFiles().length > 0)
      throw new MemError(`events wait until the settings are mended. ${problems.join(" ")}`);
    if (unsure) return;
    takeSpool(db, settings);
    backfill(db, settings, TRANSCRIPT_FORMATS);
  },
};
