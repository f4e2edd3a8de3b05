-- The store, format version 2. Times are milliseconds since 1970, UTC.
-- Words in brackets are a column's values; src/lifecycle/words.rs has most of their types.
-- A change here needs its like in src/store/migrations/.

CREATE TABLE run (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    state        TEXT NOT NULL,              -- (open, finished, abandoned, failed)
    started_at   INTEGER NOT NULL,
    finished_at  INTEGER,
    sites        TEXT NOT NULL,              -- the ids asked for, sorted; empty for the whole allowlist
    deadline     INTEGER,
    max_requests INTEGER,
    totals       TEXT                        -- JSON, once it is closed
) STRICT;

-- A closed run's report. Those still waiting are the outbox.
CREATE TABLE report (
    run      INTEGER PRIMARY KEY REFERENCES run,
    delivery TEXT NOT NULL,                  -- (unaddressed, waiting, sent, refused)
    owed_to  TEXT,                           -- JSON: the recipients who still wait for it, once others have it
    refusal  TEXT,                           -- what the mail server said in refusing it, or one of its recipients
    json     TEXT NOT NULL                   -- fields that a report of format 1 lacks have defaults
) STRICT;

CREATE TABLE site (
    id             TEXT PRIMARY KEY,
    name           TEXT NOT NULL,
    kind           TEXT NOT NULL,
    job            TEXT NOT NULL,
    -- These six are from the allowlist too, as the last crawl found it.
    la_code        TEXT,
    gss_code       TEXT,
    urn            TEXT,
    region         TEXT,
    school_type    TEXT,
    tags           TEXT NOT NULL DEFAULT '[]', -- JSON
    is_listed      INTEGER NOT NULL DEFAULT 1,
    has_left_harvest INTEGER NOT NULL DEFAULT 0, -- for another job, so the feed says that its URLs have gone
    landings       TEXT NOT NULL DEFAULT '[]', -- JSON: where its start URLs redirect to
    history        BLOB,                     -- what the planner has learnt of it
    last_visited   INTEGER,
    request_millis INTEGER,                  -- the time from one request to the next, on the last visit
    -- Counts of its URLs after the last visit, so that listing sites never scans them.
    pages          INTEGER NOT NULL DEFAULT 0,
    documents      INTEGER NOT NULL DEFAULT 0,
    oldest_check   INTEGER,                  -- of a live URL
    -- As the last visit found it. Staleness and exclusion are worked out when it is shown.
    health         TEXT NOT NULL DEFAULT 'unvisited',
    health_since   INTEGER,
    health_detail  TEXT NOT NULL DEFAULT '',
    was_seen_whole INTEGER NOT NULL DEFAULT 0 -- its last visit was sound, and left nothing unchecked or unexplored
) STRICT;

-- Sites that an operator has taken off the to-do list.
CREATE TABLE mute (
    site   TEXT PRIMARY KEY REFERENCES site,
    health TEXT NOT NULL,                    -- the mute lapses when the site has any other
    until  INTEGER
) STRICT, WITHOUT ROWID;

-- The DfE code for each name, id and code that an authority goes by.
CREATE TABLE authority (key TEXT PRIMARY KEY, la_code TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- What visits have learnt of a site. A value that does not decode is dropped, and learnt again.
CREATE TABLE learnt (
    site TEXT NOT NULL REFERENCES site,
    name TEXT NOT NULL,                      -- ends in the version of its form
    json TEXT NOT NULL,
    PRIMARY KEY (site, name)
) STRICT, WITHOUT ROWID;

-- One site's part in one run.
CREATE TABLE visit (
    run           INTEGER NOT NULL REFERENCES run,
    site          TEXT NOT NULL REFERENCES site,
    live_before   INTEGER NOT NULL,
    requests      INTEGER NOT NULL DEFAULT 0, -- counted before each is sent
    bytes         INTEGER NOT NULL DEFAULT 0,
    deferred      INTEGER NOT NULL DEFAULT 0,
    sitemaps_read INTEGER NOT NULL DEFAULT 0,
    is_complete   INTEGER NOT NULL DEFAULT 0,
    notes         TEXT NOT NULL DEFAULT '',  -- for the report, one a line
    fault         TEXT,                       -- a failure of ours that ended it
    PRIMARY KEY (run, site)
) STRICT, WITHOUT ROWID;

CREATE TABLE host (
    name         TEXT PRIMARY KEY,
    next_request INTEGER NOT NULL DEFAULT 0, -- the pace binds the next run too
    retry_after  INTEGER,
    run          INTEGER,                    -- the run that the next two belong to
    is_walled    INTEGER NOT NULL DEFAULT 0,
    failures     INTEGER NOT NULL DEFAULT 0, -- in a row
    trust        TEXT,                       -- (date_alone, none): how its validators have let us down
    trust_since  INTEGER
) STRICT, WITHOUT ROWID;

-- Each host that a site has been visited on. A scan's site is ''.
CREATE TABLE route (
    id   INTEGER PRIMARY KEY,
    site TEXT NOT NULL,
    host TEXT NOT NULL,
    UNIQUE (host, site)
) STRICT;

-- The request log.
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

-- The last robots.txt of each origin, for `explain`. A crawl always reads it afresh.
CREATE TABLE robots (
    origin      TEXT PRIMARY KEY,
    host        TEXT NOT NULL,
    read_at     INTEGER NOT NULL,
    body        BLOB,
    unavailable TEXT
) STRICT;

CREATE TABLE body (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256 BLOB NOT NULL UNIQUE,
    size   INTEGER NOT NULL,
    zstd   BLOB NOT NULL
) STRICT;

-- A large body is written a part at a time, so that no one write holds up the crawl. Its bytes are then body.zstd
-- followed by these parts in order, each a whole zstd frame. The parts are written before the body's row.
CREATE TABLE body_part (
    sha256 BLOB NOT NULL,
    number INTEGER NOT NULL,                 -- from 1
    zstd   BLOB NOT NULL,
    PRIMARY KEY (sha256, number)
) STRICT;

CREATE TRIGGER body_takes_its_parts AFTER DELETE ON body BEGIN
    DELETE FROM body_part WHERE sha256 = old.sha256;
END;

-- What OCR has read of each picture in a body, so that a long scan carries on where it stopped.
CREATE TABLE recognition (
    body    INTEGER NOT NULL REFERENCES body ON DELETE CASCADE,
    picture INTEGER NOT NULL,
    extractor INTEGER NOT NULL,
    words   BLOB NOT NULL,
    PRIMARY KEY (body, picture)
) STRICT;

-- Sitemaps, scripts and scripts' data: revalidated, but no part of the harvest.
CREATE TABLE resource (
    url           TEXT PRIMARY KEY,
    host          TEXT NOT NULL,
    run           INTEGER NOT NULL,          -- the last to check it
    checked_at    INTEGER NOT NULL,
    etag          BLOB,
    last_modified TEXT,
    content_type  TEXT,
    zstd          BLOB NOT NULL
) STRICT;

-- Every URL that was let into a site's scope. Two sites that link to one URL have a row each.
-- A row changes only through Store::apply, or when its host is purged.
CREATE TABLE url (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    site           TEXT NOT NULL REFERENCES site,
    key            TEXT NOT NULL,            -- the URL less its cache-busters and signatures; see store.key_version
    url            TEXT NOT NULL,            -- as first found: its name in exports and reports
    host           TEXT NOT NULL,
    history        BLOB,                     -- what the planner has learnt of it, after a byte for its version

    -- How it was found.
    address        TEXT,                     -- as last linked, where that differs from `url`
    admission      TEXT NOT NULL,            -- the best reason to try it; src/scope/mod.rs has the values
    hops           INTEGER NOT NULL,         -- how many pages outside the harvest may yet be passed through
    is_file        INTEGER NOT NULL DEFAULT 0,
    found_on       TEXT,
    link_text      TEXT NOT NULL,
    link_heading   TEXT NOT NULL DEFAULT '',
    in_sitemap     INTEGER NOT NULL,
    in_feed        INTEGER NOT NULL DEFAULT 0,

    -- Its place in the harvest.
    state          TEXT NOT NULL DEFAULT 'new', -- (new, live, aside, gone); aside is read, but not harvested
    gone_reason    TEXT,                     -- (removed, moved, unlinked, excluded, out_of_scope, superseded, withdrawn)
    moved_to       TEXT,                     -- or the edition that supersedes it
    alias_of       INTEGER,                  -- the row of the same page at another address
    version        INTEGER NOT NULL DEFAULT 0, -- the current one; 0 until it has been live
    noindex        INTEGER NOT NULL DEFAULT 0,
    seq            INTEGER,                  -- its place in the change feed; null if it was never live
    first_seen     INTEGER NOT NULL,
    live_since     INTEGER,
    last_changed   INTEGER,
    unlinked_since INTEGER,
    unreachable_since INTEGER,

    -- Its entry in the catalogue, which is brought up to date whenever it is given a `seq`.
    document_type  TEXT NOT NULL DEFAULT 'other', -- src/catalogue/document_type.rs has the values
    site_kind      TEXT,
    la_code        TEXT,                     -- its site's, or that of the council that a decision is about
    topics         INTEGER NOT NULL DEFAULT 0, -- a bit for each; see src/catalogue/topic.rs
    period         TEXT,
    says_withdrawn INTEGER NOT NULL DEFAULT 0,
    content_hash   BLOB,                     -- exported as text_hash: of the current version's words, or else its bytes

    -- Its last check.
    run            INTEGER,                  -- the last to deal with it
    outcome        TEXT,                     -- (pending, new, changed, unchanged, redirected, gone, blocked, failed, deferred, skipped)
    detail         TEXT,
    status         INTEGER,                  -- the HTTP status behind its trouble
    last_tried     INTEGER,
    last_checked   INTEGER,                  -- when the server last gave a true answer
    trouble        TEXT,                     -- why it is blocked or failing; stays until a check succeeds
    trouble_since  INTEGER,
    trouble_run    INTEGER,
    cleared        TEXT,                     -- the block that a check last found lifted
    cleared_run    INTEGER,
    challenged_at  INTEGER,
    absence        TEXT,                     -- (not_found, gone, stand_in, strayed, replaced, moved, diverted)
    away_since     INTEGER,                  -- the first of an unbroken series of absences on a healthy site
    leads_to       TEXT,                     -- where it redirects to
    target         INTEGER,                  -- and the row of that address

    -- Our copy. Validators are only ever written together with their body.
    body           INTEGER REFERENCES body,
    rendered       INTEGER REFERENCES body,  -- what its scripts made of `body`
    answered_by    TEXT,                     -- the address that gave it, where that is not `url`
    etag           BLOB,
    last_modified  TEXT,
    content_type   TEXT,
    media_type     TEXT,
    robots_tag     TEXT,                     -- X-Robots-Tag headers, one a line
    copied_at      INTEGER,
    unread         TEXT,                     -- (fetched, contested, stored): why it waits to be read

    -- What reading it showed.
    text_hash      BLOB,                     -- of its words, by which aliases and moves are found
    mentions_send  INTEGER NOT NULL DEFAULT 0,
    is_untitled    INTEGER NOT NULL DEFAULT 0,
    is_filler      INTEGER NOT NULL DEFAULT 0, -- an empty page of a trap
    needs_browser  INTEGER NOT NULL DEFAULT 0,
    UNIQUE (key, site)
) STRICT;
CREATE INDEX url_by_site ON url (site);
CREATE INDEX url_by_host ON url (host);
CREATE UNIQUE INDEX url_by_seq ON url (seq) WHERE seq IS NOT NULL;
CREATE INDEX url_by_body ON url (body) WHERE body IS NOT NULL;
CREATE INDEX url_by_rendered ON url (rendered) WHERE rendered IS NOT NULL;
CREATE INDEX url_in_trouble ON url (site, trouble, admission, state) WHERE trouble IS NOT NULL;
CREATE INDEX url_excluded ON url (id) WHERE gone_reason = 'excluded';
CREATE INDEX url_reports ON url (site, media_type) WHERE document_type = 'send_information_report' AND state = 'live';
CREATE INDEX url_by_original ON url (alias_of) WHERE alias_of IS NOT NULL;
CREATE INDEX url_unread ON url (site) WHERE unread IS NOT NULL;
CREATE INDEX url_challenged ON url (host, challenged_at) WHERE challenged_at IS NOT NULL;
CREATE INDEX url_by_entry ON url (site, seq, state, site_kind, la_code, document_type, topics) WHERE seq IS NOT NULL;
CREATE INDEX url_by_successor ON url (moved_to, site) WHERE gone_reason = 'superseded';
CREATE INDEX url_cleared ON url (cleared_run) WHERE cleared_run IS NOT NULL;
CREATE INDEX url_starts ON url (site) WHERE admission = 'start';
-- The pages whose links a visit could not see, for the list of schools.
CREATE INDEX url_unseen ON url (site) WHERE needs_browser OR (outcome = 'redirected' AND target IS NULL);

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

-- One row, about the store as a whole.
CREATE TABLE store (
    seq         INTEGER NOT NULL,            -- the last given out; it never goes back, even after a purge
    indexed_seq INTEGER NOT NULL,            -- how far along the feed the search index has come
    exclusions  BLOB,                        -- a hash of those last applied, and of the run before that
    key_version INTEGER NOT NULL DEFAULT 0,  -- of the rules that made each url.key
    topic_words TEXT,                        -- JSON: the maintainers' own
    catalogued_by BLOB                       -- a hash of the rules and words behind every entry in the catalogue
) STRICT;
INSERT INTO store (seq, indexed_seq) VALUES (0, 0);

-- The in-scope URLs that a page links to, as packed ids after a byte for their version.
CREATE TABLE links (
    url     INTEGER PRIMARY KEY REFERENCES url ON DELETE CASCADE,
    targets BLOB NOT NULL
) STRICT;

-- Links that were not followed, each with the first page that it was seen on.
CREATE TABLE skipped (
    site        TEXT NOT NULL REFERENCES site,
    url         TEXT NOT NULL,
    host        TEXT NOT NULL,
    reason      TEXT NOT NULL,
    found_on    INTEGER NOT NULL REFERENCES url ON DELETE CASCADE,
    text        TEXT NOT NULL,
    is_send     INTEGER NOT NULL,            -- on an unlisted host, these two make it a suggestion
    is_document INTEGER NOT NULL,
    PRIMARY KEY (site, url)
) STRICT, WITHOUT ROWID;
CREATE INDEX skipped_by_page ON skipped (found_on);
CREATE INDEX skipped_suggestions ON skipped (site, url, host, reason, is_send, is_document)
    WHERE reason = 'unlisted_host' AND (is_send OR is_document);
-- The few that could be a school's SEND information report.
CREATE INDEX skipped_reports ON skipped (site, text, found_on)
    WHERE reason = 'unlisted_host' AND (text LIKE '%report%' OR url LIKE '%report%');

-- Families of addresses whose latest pages gave nothing new.
CREATE TABLE family (
    site  TEXT NOT NULL REFERENCES site,
    name  TEXT NOT NULL,
    score INTEGER NOT NULL,                  -- it is a trap from 300 on
    since INTEGER NOT NULL DEFAULT 0,        -- when the score last changed
    PRIMARY KEY (site, name)
) STRICT, WITHOUT ROWID;

-- Each change of content. Its body never changes; the rest is derived, and follows the extractor.
CREATE TABLE version (
    id           INTEGER PRIMARY KEY,
    url          INTEGER NOT NULL REFERENCES url ON DELETE CASCADE,
    number       INTEGER NOT NULL,
    run          INTEGER NOT NULL,
    fetched_at   INTEGER NOT NULL,
    body         INTEGER NOT NULL REFERENCES body,
    media_type   TEXT NOT NULL,
    content_type TEXT,
    base         TEXT NOT NULL,              -- the address that its links are relative to
    extractor    INTEGER NOT NULL,
    fingerprint  BLOB NOT NULL,              -- of the content, or of the bytes where there is no text
    text_status  TEXT NOT NULL,
    text_detail  TEXT,
    title        TEXT,
    page_starts  TEXT NOT NULL,              -- JSON: the byte of `text` at which each page begins
    created      INTEGER,
    modified     INTEGER,
    text         TEXT NOT NULL,
    language     TEXT,
    licence      TEXT,
    shortfall    TEXT,                       -- (ocr, crash): why it is to be read again
    crashes      INTEGER NOT NULL DEFAULT 0, -- of this extractor, on this body
    whole_text   TEXT,                       -- a page's text with its site's boilerplate, if `text` lacks any
    UNIQUE (url, number)
) STRICT;
CREATE INDEX version_by_body ON version (body);
CREATE INDEX version_by_extractor ON version (extractor, text_status);
CREATE INDEX version_unfinished ON version (shortfall) WHERE shortfall IS NOT NULL;

-- What each run found new, changed or gone.
CREATE TABLE change (
    run           INTEGER NOT NULL,          -- an exclusion between runs counts with the next
    url           INTEGER NOT NULL REFERENCES url ON DELETE CASCADE,
    kind          TEXT NOT NULL,             -- (new, changed, gone)
    version       INTEGER NOT NULL,
    words_added   INTEGER NOT NULL,
    words_removed INTEGER NOT NULL,
    PRIMARY KEY (run, url)
) STRICT, WITHOUT ROWID;
CREATE INDEX change_by_url ON change (url);
CREATE INDEX change_by_kind ON change (run, kind);

-- The search index. src/search/segment.rs describes its values. It follows the feed, and is made again from
-- the versions if these three tables are emptied and store.indexed_seq is set to 0.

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

-- The audit, monitor and profile jobs.

-- The key for ownership tokens and for the hashes of requesters' addresses.
CREATE TABLE secret (key BLOB NOT NULL) STRICT;
INSERT INTO secret VALUES (randomblob(32));

CREATE TABLE job_site (
    site       TEXT PRIMARY KEY REFERENCES site,
    run        INTEGER NOT NULL,             -- the last to write its findings
    last_visit TEXT                          -- JSON: how the last whole visit went, which decides when the next is due
) STRICT;

-- What a job made of a page's copy, kept until the copy or the question changes.
CREATE TABLE examination (
    url           INTEGER PRIMARY KEY REFERENCES url ON DELETE CASCADE,
    body          INTEGER NOT NULL,
    question      BLOB NOT NULL,             -- a hash
    score         INTEGER,
    earlier_score INTEGER,
    reading_age   INTEGER,
    answer        TEXT NOT NULL              -- JSON
) STRICT;

-- A monitored page as the last visit found it.
CREATE TABLE snapshot (
    url  INTEGER PRIMARY KEY REFERENCES url ON DELETE CASCADE,
    json TEXT NOT NULL
) STRICT;

CREATE TABLE finding (
    id        INTEGER PRIMARY KEY,
    site      TEXT NOT NULL REFERENCES site,
    run       INTEGER NOT NULL,
    url       INTEGER NOT NULL REFERENCES url ON DELETE CASCADE,
    rule      TEXT NOT NULL,
    is_change INTEGER NOT NULL,              -- changes are kept; each visit replaces the rest
    detail    TEXT NOT NULL,
    element   TEXT,
    fix       TEXT,
    found_at  INTEGER NOT NULL DEFAULT 0,    -- when its page was last seen to be so
    repeats   TEXT NOT NULL DEFAULT '[]',    -- JSON: the further elements with the same fault
    versions  TEXT,                          -- JSON: the two that a change of text lies between
    open_until INTEGER                       -- when a vacancy closes
) STRICT;
CREATE INDEX finding_by_site ON finding (site, run);
CREATE INDEX finding_by_url ON finding (url);

-- Less what was found on pages that have since been excluded.
CREATE VIEW shown_finding AS
    SELECT finding.* FROM finding JOIN url ON url.id = finding.url WHERE is_change OR gone_reason IS NOT 'excluded';

CREATE TABLE site_score (
    site  TEXT NOT NULL REFERENCES site,
    run   INTEGER NOT NULL,
    score INTEGER NOT NULL,
    PRIMARY KEY (site, run)
) STRICT, WITHOUT ROWID;

-- One-page scans of the last 30 days.
CREATE TABLE scan (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    host       TEXT NOT NULL,                -- without `www.`
    url        TEXT NOT NULL,
    requester  TEXT,                         -- a keyed hash of the address that asked in the console
    started_at INTEGER NOT NULL,
    is_running INTEGER NOT NULL DEFAULT 1,
    result     TEXT                          -- JSON
) STRICT;
CREATE INDEX scan_by_host ON scan (host, started_at);
CREATE INDEX scan_by_time ON scan (started_at);

CREATE TABLE ban (requester TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
