/** Not written yet. */
export const passages = "SELECT 1";
