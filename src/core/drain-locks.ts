/** Held while the journal is turned into memories, and by whatever must not run meanwhile. */
export const QUICK_LOCK = "distil";

/** Held during model calls, downloads and automatic sync. */
export const SLOW_LOCK = "slow";
