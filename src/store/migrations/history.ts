/** Not written yet. */
export const history = "SELECT 1";
