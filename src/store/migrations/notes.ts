/** The notes that a model observer is shown, without the many commits, outcomes and finished to-dos between them. */
export const notes = `
CREATE INDEX memories_reviewed ON memories (project_id, time, session_id, weight)
  WHERE kind = 'observation' AND superseded_at IS NULL AND role NOT IN ('commit', 'outcome') AND author IS NULL AND observer != 'claude-mem';
CREATE INDEX memories_open_todos ON memories (project_id, time) WHERE role = 'todo' AND superseded_at IS NULL;
`;
