export const refine = "SELECT 1";
