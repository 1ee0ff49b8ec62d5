export const isRemaking = (_db: unknown): boolean => false;
