/** The notes in a model's last ranking, which each of its requests shows again. */
export const knowledge = `
CREATE INDEX memories_ranked ON memories (project_id, weight, time)
  WHERE kind = 'observation' AND superseded_at IS NULL AND weight >= 0.7;
`;
