export const embedding = {};
