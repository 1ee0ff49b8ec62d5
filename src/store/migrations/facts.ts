/**
 * Typed facts: a role's fields, a status and a scope. A memory stops being current when `superseded_at` is set, and
 * `reason` says why. Fields are filled in from the wording that release 0.1.0 stored, which is parsed only here.
 * The row in `state` keeps sync from taking the upgrade for a change.
 */
export const facts = `
INSERT OR REPLACE INTO state VALUES ('receiving', 'true');
CREATE INDEX turns_by_project ON turns (project_id, started_at);
ALTER TABLE memories ADD COLUMN fields TEXT NOT NULL DEFAULT '{}';
ALTER TABLE memories ADD COLUMN proposed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE memories ADD COLUMN reason TEXT;
ALTER TABLE memories ADD COLUMN scope TEXT NOT NULL DEFAULT 'project';
ALTER TABLE memories ADD COLUMN status TEXT GENERATED ALWAYS AS (
  iif(superseded_at IS NULL, iif(proposed, 'proposed', 'current'), iif(reason IS 'done', 'done', 'retired'))
);
DROP INDEX memories_standing;
DROP INDEX memories_advice;
DROP INDEX memories_fixes;
CREATE INDEX memories_by_role ON memories (project_id, role, time) WHERE role IS NOT NULL;

UPDATE memories SET role = 'rule', fields = iif(edited_at IS NULL, json_object('quote', title), '{}')
  WHERE role = 'instruction';
UPDATE memories SET fields = json_object('command', substr(facts ->> 0, 10), 'error', substr(facts ->> 1, 8))
  WHERE role = 'fix' AND facts ->> 0 LIKE 'Command: %' AND facts ->> 1 LIKE 'Error: %';
UPDATE memories SET fields = json_object('task', substr(title, 8)) WHERE role = 'todo' AND title LIKE 'To do: %';
UPDATE memories SET reason = 'done' WHERE role = 'todo' AND superseded_at IS NOT NULL;
DELETE FROM state WHERE key = 'receiving';

CREATE INDEX memories_standing ON memories (project_id, pinned, time)
  WHERE (pinned OR role IN ('rule', 'note')) AND superseded_at IS NULL;
CREATE INDEX memories_everywhere ON memories (time) WHERE scope = 'user';
CREATE INDEX memories_about_files ON memories (project_id, files)
  WHERE kind = 'observation' AND superseded_at IS NULL AND files != '[]';
CREATE INDEX memories_errors ON memories (project_id, time, fields ->> 'error')
  WHERE role IN ('fix', 'gotcha') AND superseded_at IS NULL;
`;
