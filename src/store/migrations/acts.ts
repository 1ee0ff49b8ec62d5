/** Not written yet. */
export const acts = "SELECT 1";
