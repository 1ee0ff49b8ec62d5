/** Whether a person attends a session, when it was last compacted, and whether the user rolled a turn back. */
export const speakers = `
ALTER TABLE sessions ADD COLUMN attended INTEGER NOT NULL DEFAULT 1;
ALTER TABLE sessions ADD COLUMN compacted_at INTEGER;
ALTER TABLE turns ADD COLUMN rolled_back INTEGER NOT NULL DEFAULT 0;
`;
