-- From format 1 to format 2. schema.sql explains the new columns.

ALTER TABLE report ADD COLUMN format INTEGER NOT NULL DEFAULT 1;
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
UPDATE site SET history = CAST(x'01' || history || zeroblob(8) AS BLOB);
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
