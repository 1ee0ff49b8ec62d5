import type { TranscriptFormat } from "../host.ts";
import { ompHome, piHome } from "../places.ts";
import { CLAUDE_CODE } from "./claude-code.ts";
import { CODEX } from "./codex.ts";
import { COPILOT } from "./copilot.ts";
import { KIMI } from "./kimi.ts";
import { piFormat } from "./pi.ts";
import { QWEN } from "./qwen.ts";

export const TRANSCRIPT_FORMATS: TranscriptFormat[] = [
  CLAUDE_CODE,
  CODEX,
  piFormat("pi", piHome),
  piFormat("omp", ompHome),
  QWEN,
  KIMI,
  COPILOT,
];
