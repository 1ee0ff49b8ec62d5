export const vectors = "SELECT 1";
