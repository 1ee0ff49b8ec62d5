import type { TranscriptFormat } from "../../core/host.ts";
import { CLAUDE_CODE } from "./claude-code.ts";
import { CODEX } from "./codex.ts";
import { piFormat } from "./pi.ts";

/** OMP's rows are Pi's, so only its folder or its hooks can tell that a file is OMP's. */
export const TRANSCRIPT_FORMATS: TranscriptFormat[] = [
  CLAUDE_CODE,
  CODEX,
  piFormat("pi", "~/.pi/agent"),
  piFormat("omp", "~/.omp/agent"),
];
