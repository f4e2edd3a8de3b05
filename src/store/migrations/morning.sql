-- The to-do list.

-- Sites that an operator has taken off it.
CREATE TABLE mute (
    site   TEXT PRIMARY KEY REFERENCES site,
    health TEXT NOT NULL,                    -- the mute lapses when the site has any other
    until  INTEGER
) STRICT, WITHOUT ROWID;

-- These are now counted from the lists that they stand for.
ALTER TABLE site DROP COLUMN blocked;
ALTER TABLE site DROP COLUMN failed;

CREATE INDEX url_cleared ON url (cleared_run) WHERE cleared_run IS NOT NULL;
CREATE INDEX url_starts ON url (site) WHERE admission = 'start';
CREATE INDEX skipped_suggestions ON skipped (site, url, host, reason, is_send, is_document)
    WHERE reason = 'unlisted_host' AND (is_send OR is_document);

-- The outbox.
ALTER TABLE report ADD COLUMN owed_to TEXT;  -- JSON: the recipients who still wait for it, once others have it
ALTER TABLE report ADD COLUMN refusal TEXT;  -- what the mail server said in refusing it, or one of its recipients

-- The request log.

-- Each host that a site has been visited on. A scan's site is ''.
CREATE TABLE route (
    id   INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    host TEXT NOT NULL,
    UNIQUE (host, site)
) STRICT;

-- A row is written before its request is sent. With neither status nor error, gleaner was stopped before the answer.
CREATE TABLE request (
    id     INTEGER PRIMARY KEY,
    time   INTEGER NOT NULL,
    run    INTEGER,                          -- null for a scan, or for a check of the allowlist
    route  INTEGER NOT NULL REFERENCES route ON DELETE CASCADE,
    method TEXT NOT NULL,
    url    TEXT NOT NULL,
    status INTEGER,
    bytes  INTEGER NOT NULL DEFAULT 0,
    error  TEXT
) STRICT;
CREATE INDEX request_by_time ON request (time);
CREATE INDEX request_by_route ON request (route, time);
