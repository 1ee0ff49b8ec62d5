/** Facts that are briefed by their weight, however old: those that a model ranked, an agent saved or the user reworded. */
export const LASTING = `kind = 'observation' AND superseded_at IS NULL AND observer NOT IN ('claude-mem', 'host memory')
  AND (edited_at NOT NULL OR iif(observer = 'builtin', weight >= 0.7 AND fields ->> 'proved',
    weight >= 0.7 OR role IN ('todo', 'gotcha', 'dead-end', 'decision', 'command')))`;

export const briefing = `CREATE INDEX memories_lasting ON memories (project_id, weight, time) WHERE ${LASTING}`;
