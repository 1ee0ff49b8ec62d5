/** Not written yet. */
export const briefing = "SELECT 1";
