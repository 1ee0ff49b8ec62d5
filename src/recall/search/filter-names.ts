/** The options of `mem search` that narrow a list. Each is also a parameter of the viewer's URL, so its page loads this file. */
export const FILTERS = ["kind", "type", "concept", "file", "host", "branch", "session", "since", "until"] as const;
