export const citations = "SELECT 1";
