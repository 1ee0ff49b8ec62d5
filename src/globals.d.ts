interface ImportMeta {
  /** Bun expands this at build time into one lazy import per matching file. */
  glob<Module>(pattern: string): Record<string, () => Promise<Module>>;
}
