export const recall = {};
