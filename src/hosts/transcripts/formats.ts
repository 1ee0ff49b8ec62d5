import type { TranscriptFormat } from "../../core/host.ts";

export const TRANSCRIPT_FORMATS: TranscriptFormat[] = [];
