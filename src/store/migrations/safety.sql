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
