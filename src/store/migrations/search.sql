-- The search index. src/search/segment.rs describes its values. It follows the feed, and is made again from
-- the versions if these three tables are emptied and store.indexed_seq is set to 0.
DROP TABLE search;
UPDATE store SET indexed_seq = 0;

-- The index of one batch of URLs.
CREATE TABLE search_segment (
    id        INTEGER PRIMARY KEY,
    urls      INTEGER NOT NULL,              -- those that search_entry no longer places here are stale
    passages  INTEGER NOT NULL,
    directory BLOB NOT NULL
) STRICT;

CREATE TABLE search_block (
    id       INTEGER PRIMARY KEY,            -- the segment's id times 2048, plus the block's number
    postings BLOB NOT NULL
) STRICT;

-- The segment that holds each live URL's current text.
CREATE TABLE search_entry (
    url     INTEGER PRIMARY KEY REFERENCES url ON DELETE CASCADE,
    segment INTEGER NOT NULL REFERENCES search_segment,
    starts  BLOB NOT NULL                    -- the byte at which each passage begins
) STRICT;
CREATE INDEX search_entry_by_segment ON search_entry (segment);
