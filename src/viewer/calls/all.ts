import * as curate from "./curate.ts";
import * as health from "./health.ts";
import * as home from "./home.ts";
import * as live from "./live.ts";
import * as memories from "./memories.ts";
import * as sessions from "./sessions.ts";
import * as settings from "./settings.ts";

/** Each is `POST /api/<name>`. The page takes its types from here. */
export const CALLS = { ...curate, ...health, ...home, ...live, ...memories, ...sessions, ...settings };
