-- The to-do list.

-- Sites that an operator has taken off it.
CREATE TABLE mute (
    site   TEXT PRIMARY KEY REFERENCES site,
    health TEXT NOT NULL,                    -- the mute lapses when the site has any other
    until  INTEGER
) STRICT, WITHOUT ROWID;

CREATE INDEX url_cleared ON url (cleared_run) WHERE cleared_run IS NOT NULL;
CREATE INDEX url_starts ON url (site) WHERE admission = 'start';
CREATE INDEX skipped_suggestions ON skipped (site, url, host, reason, is_send, is_document)
    WHERE reason = 'unlisted_host' AND (is_send OR is_document);
