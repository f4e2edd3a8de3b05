-- From format 1 to format 2. schema.sql explains the new columns.

ALTER TABLE visit ADD COLUMN fault TEXT;
ALTER TABLE store DROP COLUMN has_ocr;
ALTER TABLE store ADD COLUMN key_version INTEGER NOT NULL DEFAULT 0;

ALTER TABLE site DROP COLUMN scope;
ALTER TABLE site DROP COLUMN not_found;
ALTER TABLE site ADD COLUMN health TEXT NOT NULL DEFAULT 'unvisited';
ALTER TABLE site ADD COLUMN health_since INTEGER;
ALTER TABLE site ADD COLUMN health_detail TEXT NOT NULL DEFAULT '';
ALTER TABLE site ADD COLUMN was_seen_whole INTEGER NOT NULL DEFAULT 0;
-- A version byte goes before it, and two numbers that start at zero after it.
UPDATE site SET history = CAST(x'01' || history || zeroblob(9) AS BLOB);
UPDATE site SET health = iif(pages + documents > 0, 'ok', 'empty'), health_since = last_visited WHERE last_visited IS NOT NULL;

CREATE TABLE learnt (
    site TEXT NOT NULL REFERENCES site,
    name TEXT NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (site, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE recognition (
    body    INTEGER NOT NULL REFERENCES body ON DELETE CASCADE,
    picture INTEGER NOT NULL,
    extractor INTEGER NOT NULL,
    words   BLOB NOT NULL,
    PRIMARY KEY (body, picture)
) STRICT;

ALTER TABLE family RENAME COLUMN waste TO score;
ALTER TABLE family ADD COLUMN since INTEGER NOT NULL DEFAULT 0;

UPDATE links SET targets = CAST(x'01' || targets AS BLOB);

ALTER TABLE version ADD COLUMN language TEXT;
ALTER TABLE version ADD COLUMN licence TEXT;
ALTER TABLE version ADD COLUMN shortfall TEXT;
ALTER TABLE version ADD COLUMN crashes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE version ADD COLUMN whole_text TEXT;
CREATE INDEX version_unfinished ON version (shortfall) WHERE shortfall IS NOT NULL;

ALTER TABLE url RENAME COLUMN depth TO hops;
ALTER TABLE url RENAME COLUMN wording TO text_hash;
ALTER TABLE url RENAME COLUMN is_barren TO is_filler;
ALTER TABLE url ADD COLUMN is_file INTEGER NOT NULL DEFAULT 0;
ALTER TABLE url ADD COLUMN link_heading TEXT NOT NULL DEFAULT '';
ALTER TABLE url ADD COLUMN in_feed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE url ADD COLUMN alias_of INTEGER;
ALTER TABLE url ADD COLUMN live_since INTEGER;
ALTER TABLE url ADD COLUMN unreachable_since INTEGER;
ALTER TABLE url ADD COLUMN status INTEGER;
ALTER TABLE url ADD COLUMN last_tried INTEGER;
ALTER TABLE url ADD COLUMN absence TEXT;
ALTER TABLE url ADD COLUMN leads_to TEXT;
ALTER TABLE url ADD COLUMN target INTEGER;
ALTER TABLE url ADD COLUMN mentions_send INTEGER NOT NULL DEFAULT 0;
ALTER TABLE url ADD COLUMN is_untitled INTEGER NOT NULL DEFAULT 0;
UPDATE url SET
    history = CAST(x'01' || history AS BLOB),
    admission = CASE admission WHEN 'document' THEN 'attachment' WHEN 'related' THEN 'send' WHEN 'guess' THEN 'context'
                               WHEN 'stone' THEN 'signpost' ELSE admission END,
    hops = CASE admission WHEN 'start' THEN 4 WHEN 'stone' THEN max(1, 3 - hops) WHEN 'document' THEN max(0, 3 - hops) ELSE 0 END,
    is_file = admission = 'document',
    live_since = iif(seq IS NULL, NULL, first_seen),
    last_tried = coalesce(max(last_checked, trouble_since), last_checked, trouble_since),
    absence = CASE WHEN trouble = 'not_found' THEN 'not_found' WHEN outcome = 'redirected' AND moved_to IS NOT NULL THEN 'moved' END,
    away_since = iif(trouble = 'not_found', away_since, NULL),
    leads_to = iif(outcome = 'redirected', moved_to, NULL),
    unread = iif(unread = 'doubted', 'contested', unread),
    mentions_send = state = 'live';
UPDATE url SET target = (SELECT id FROM url AS moved WHERE moved.key = url.leads_to AND moved.site = url.site)
WHERE leads_to IS NOT NULL;
CREATE INDEX url_by_original ON url (alias_of) WHERE alias_of IS NOT NULL;
CREATE INDEX url_unread ON url (site) WHERE unread IS NOT NULL;

-- The catalogue. The first command to read the store fills it in.
ALTER TABLE site ADD COLUMN la_code TEXT;
ALTER TABLE site ADD COLUMN gss_code TEXT;
ALTER TABLE site ADD COLUMN urn TEXT;
ALTER TABLE site ADD COLUMN region TEXT;
ALTER TABLE site ADD COLUMN school_type TEXT;
ALTER TABLE site ADD COLUMN tags TEXT NOT NULL DEFAULT '[]';

CREATE TABLE authority (key TEXT PRIMARY KEY, la_code TEXT NOT NULL) STRICT, WITHOUT ROWID;

ALTER TABLE store ADD COLUMN topic_words TEXT;
ALTER TABLE store ADD COLUMN catalogued_by BLOB;

ALTER TABLE url ADD COLUMN site_kind TEXT;
ALTER TABLE url ADD COLUMN la_code TEXT;
ALTER TABLE url ADD COLUMN topics INTEGER NOT NULL DEFAULT 0;
ALTER TABLE url ADD COLUMN period TEXT;
ALTER TABLE url ADD COLUMN says_withdrawn INTEGER NOT NULL DEFAULT 0;
ALTER TABLE url ADD COLUMN content_hash BLOB;
CREATE INDEX url_by_entry ON url (site, seq, state, site_kind, la_code, document_type, topics) WHERE seq IS NOT NULL;

CREATE TABLE former_entry (
    url           INTEGER NOT NULL REFERENCES url ON DELETE CASCADE,
    until_seq     INTEGER NOT NULL,
    site          TEXT NOT NULL,
    site_kind     TEXT NOT NULL,
    la_code       TEXT,
    document_type TEXT NOT NULL,
    topics        INTEGER NOT NULL
) STRICT;
CREATE INDEX former_entry_by_url ON former_entry (url);
CREATE TRIGGER entry_ends AFTER UPDATE OF site_kind, la_code, document_type, topics ON url
WHEN old.site_kind IS NOT NULL AND (old.site_kind != new.site_kind OR old.la_code IS NOT new.la_code
                                    OR old.document_type != new.document_type OR old.topics & ~new.topics)
BEGIN
    INSERT INTO former_entry SELECT old.id, seq, old.site, old.site_kind, old.la_code, old.document_type, old.topics FROM store;
END;

CREATE INDEX url_by_successor ON url (moved_to, site) WHERE gone_reason = 'superseded';

-- Search. The index is made again from the versions.
DROP TABLE search;
UPDATE store SET indexed_seq = 0;

CREATE TABLE search_segment (
    id        INTEGER PRIMARY KEY,
    urls      INTEGER NOT NULL,
    passages  INTEGER NOT NULL,
    directory BLOB NOT NULL
) STRICT;

CREATE TABLE search_block (
    id       INTEGER PRIMARY KEY,
    postings BLOB NOT NULL
) STRICT;

CREATE TABLE search_entry (
    url     INTEGER PRIMARY KEY REFERENCES url ON DELETE CASCADE,
    segment INTEGER NOT NULL REFERENCES search_segment,
    starts  BLOB NOT NULL
) STRICT;
CREATE INDEX search_entry_by_segment ON search_entry (segment);

-- The to-do list, the outbox and the request log.
CREATE TABLE mute (
    site   TEXT PRIMARY KEY REFERENCES site,
    health TEXT NOT NULL,
    until  INTEGER
) STRICT, WITHOUT ROWID;

ALTER TABLE site DROP COLUMN blocked;
ALTER TABLE site DROP COLUMN failed;

DROP INDEX url_in_trouble;
CREATE INDEX url_in_trouble ON url (site, trouble, admission, state) WHERE trouble IS NOT NULL;
CREATE INDEX url_cleared ON url (cleared_run) WHERE cleared_run IS NOT NULL;
CREATE INDEX url_starts ON url (site) WHERE admission = 'start';
CREATE INDEX skipped_suggestions ON skipped (site, url, host, reason, is_send, is_document)
    WHERE reason = 'unlisted_host' AND (is_send OR is_document);

ALTER TABLE report ADD COLUMN owed_to TEXT;
ALTER TABLE report ADD COLUMN refusal TEXT;

CREATE TABLE route (
    id   INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    host TEXT NOT NULL,
    UNIQUE (host, site)
) STRICT;

CREATE TABLE request (
    id     INTEGER PRIMARY KEY,
    time   INTEGER NOT NULL,
    run    INTEGER,
    route  INTEGER NOT NULL REFERENCES route ON DELETE CASCADE,
    method TEXT NOT NULL,
    url    TEXT NOT NULL,
    status INTEGER,
    bytes  INTEGER NOT NULL DEFAULT 0,
    error  TEXT
) STRICT;
CREATE INDEX request_by_time ON request (time);
CREATE INDEX request_by_route ON request (route, time);

-- The other jobs.
ALTER TABLE finding ADD COLUMN found_at INTEGER NOT NULL DEFAULT 0;
ALTER TABLE finding ADD COLUMN repeats TEXT NOT NULL DEFAULT '[]';
ALTER TABLE finding ADD COLUMN versions TEXT;
ALTER TABLE finding ADD COLUMN open_until INTEGER;
UPDATE finding SET found_at = coalesce(
    (SELECT last_checked FROM url WHERE id = finding.url AND NOT is_change AND rule NOT IN ('blocked', 'no_answer')),
    (SELECT started_at FROM run WHERE id = finding.run), 0);
UPDATE finding SET versions = (
    SELECT json_array(number - 1, number) FROM version WHERE url = finding.url AND run = finding.run AND number > 1)
WHERE rule = 'text_changed';

CREATE INDEX url_unseen ON url (site) WHERE needs_browser OR (outcome = 'redirected' AND target IS NULL);

-- Large bodies.
CREATE TABLE body_part (
    sha256 BLOB NOT NULL,
    number INTEGER NOT NULL,
    zstd   BLOB NOT NULL,
    PRIMARY KEY (sha256, number)
) STRICT;

CREATE TRIGGER body_takes_its_parts AFTER DELETE ON body BEGIN
    DELETE FROM body_part WHERE sha256 = old.sha256;
END;
