-- Whose each text is, and what it is about.

-- From the allowlist, as the last crawl found it.
ALTER TABLE site ADD COLUMN la_code TEXT;
ALTER TABLE site ADD COLUMN gss_code TEXT;
ALTER TABLE site ADD COLUMN urn TEXT;
ALTER TABLE site ADD COLUMN region TEXT;
ALTER TABLE site ADD COLUMN school_type TEXT;
ALTER TABLE site ADD COLUMN tags TEXT NOT NULL DEFAULT '[]'; -- JSON

-- The DfE code for each name, id and code that an authority goes by.
CREATE TABLE authority (key TEXT PRIMARY KEY, la_code TEXT NOT NULL) STRICT, WITHOUT ROWID;

ALTER TABLE store ADD COLUMN topic_words TEXT;    -- JSON: the maintainers' own
ALTER TABLE store ADD COLUMN catalogued_by BLOB;  -- a hash of the rules and words behind every entry

-- A row's entry in the catalogue, with document_type. It is brought up to date whenever the row is given a `seq`.
ALTER TABLE url ADD COLUMN site_kind TEXT;
ALTER TABLE url ADD COLUMN la_code TEXT;          -- its site's, or that of the council that a decision is about
ALTER TABLE url ADD COLUMN topics INTEGER NOT NULL DEFAULT 0; -- a bit for each; see src/catalogue/topic.rs
ALTER TABLE url ADD COLUMN period TEXT;
ALTER TABLE url ADD COLUMN says_withdrawn INTEGER NOT NULL DEFAULT 0;
ALTER TABLE url ADD COLUMN content_hash BLOB;     -- exported as text_hash: of the current version's words, or else its bytes
CREATE INDEX url_by_entry ON url (site, seq, state, site_kind, la_code, document_type, topics) WHERE seq IS NOT NULL;

-- Entries that rows once had, so that a filtered feed can say that a row has left it.
CREATE TABLE former_entry (
    url           INTEGER NOT NULL REFERENCES url ON DELETE CASCADE,
    until_seq     INTEGER NOT NULL,          -- the head of the feed when it ended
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
