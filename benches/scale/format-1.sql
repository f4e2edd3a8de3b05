-- Fills an empty store of format 1 with the harvest of the attached store `new`, which is of format 2.
BEGIN;
INSERT INTO run SELECT * FROM new.run;
INSERT INTO site (id, name, kind, job, history, last_visited, request_millis, pages, documents, oldest_check)
SELECT id, name, kind, job, substr(history, 2), last_visited, request_millis, pages, documents, oldest_check
FROM new.site;
INSERT INTO visit SELECT run, site, live_before, requests, bytes, deferred, sitemaps_read, is_complete, notes FROM new.visit;
INSERT INTO body SELECT * FROM new.body;
INSERT INTO url (id, site, key, url, host, history, admission, depth, found_on, link_text, in_sitemap, first_seen, state,
                 version, seq, last_changed, document_type, run, outcome, detail, last_checked, trouble, trouble_since,
                 trouble_run, body, etag, content_type, media_type, copied_at, wording)
SELECT id, site, key, url, host, substr(history, 2), iif(admission = 'attachment', 'document', admission), 0, found_on,
       link_text, in_sitemap, first_seen, iif(seq IS NULL, state, 'live'), version, seq, last_changed, document_type, run,
       outcome, detail, last_checked, trouble, trouble_since, trouble_run, body, etag, content_type, media_type, copied_at,
       text_hash
FROM new.url;
INSERT INTO links SELECT url, substr(targets, 2) FROM new.links;
INSERT INTO skipped SELECT * FROM new.skipped;
INSERT INTO version
SELECT id, url, number, run, fetched_at, body, media_type, content_type, base, 1, fingerprint, text_status, text_detail,
       title, page_starts, created, modified, text
FROM new.version;
INSERT INTO change SELECT * FROM new.change;
INSERT INTO search (rowid, title, text, tags) SELECT url, title, text, '' FROM version WHERE number = 1;
UPDATE store SET (seq, indexed_seq) = (SELECT seq, seq FROM new.store);
PRAGMA user_version = 1;
COMMIT;
