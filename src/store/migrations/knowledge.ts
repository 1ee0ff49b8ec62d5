/** Not written yet. */
export const knowledge = "SELECT 1";
