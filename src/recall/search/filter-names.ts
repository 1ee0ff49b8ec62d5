/** The filter options of `mem search`. In a file of their own because the viewer's page uses them in its URL. */
export const FILTERS = ["kind", "type", "concept", "file", "host", "branch", "session", "since", "until"] as const;
