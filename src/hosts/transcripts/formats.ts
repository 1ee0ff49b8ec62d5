import type { TranscriptFormat } from "../host.ts";
import { ompHome, piHome } from "../places.ts";
import { CLAUDE_CODE } from "./claude-code.ts";
import { clineFormat } from "./cline.ts";
import { CODEX } from "./codex.ts";
import { COPILOT } from "./copilot.ts";
import { CURSOR } from "./cursor.ts";
import { GEMINI } from "./gemini.ts";
import { KIMI } from "./kimi.ts";
import { OPENCODE } from "./opencode.ts";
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
  GEMINI,
  OPENCODE,
  CURSOR,
  clineFormat("cline", "saoudrizwan.claude-dev"),
  clineFormat("roo-code", "rooveterinaryinc.roo-cline"),
];
