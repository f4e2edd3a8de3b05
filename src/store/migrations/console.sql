-- The other jobs.

ALTER TABLE finding ADD COLUMN found_at INTEGER NOT NULL DEFAULT 0;  -- when its page was last seen to be so
ALTER TABLE finding ADD COLUMN repeats TEXT NOT NULL DEFAULT '[]';   -- JSON: the further elements with the same fault
ALTER TABLE finding ADD COLUMN versions TEXT;                        -- JSON: the two that a change of text lies between
ALTER TABLE finding ADD COLUMN open_until INTEGER;                   -- when a vacancy closes
UPDATE finding SET found_at = coalesce(
    (SELECT last_checked FROM url WHERE id = finding.url AND NOT is_change AND rule NOT IN ('blocked', 'no_answer')),
    (SELECT started_at FROM run WHERE id = finding.run), 0);
UPDATE finding SET versions = (
    SELECT json_array(number - 1, number) FROM version WHERE url = finding.url AND run = finding.run AND number > 1)
WHERE rule = 'text_changed';

-- The pages whose links a visit could not see, for the list of schools.
CREATE INDEX url_unseen ON url (site) WHERE needs_browser OR (outcome = 'redirected' AND target IS NULL);
