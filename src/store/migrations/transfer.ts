export const transfer = "SELECT 1";
