-- A job's items, a thousand to a row. item_block.go has the format.
CREATE TABLE item_blocks (
    job         BIGINT  NOT NULL,
    block       BIGINT  NOT NULL,
    low_letter  BIGINT  NOT NULL,
    high_letter BIGINT  NOT NULL,
    pending     INTEGER NOT NULL,
    results     {bytes} NOT NULL,
    letters     {bytes} NOT NULL,
    PRIMARY KEY (job, block)
);

-- Why an item was skipped, was refused or is in doubt.
CREATE TABLE item_details (
    job    BIGINT NOT NULL,
    seq    BIGINT NOT NULL,
    letter BIGINT NOT NULL,
    detail TEXT   NOT NULL,
    PRIMARY KEY (job, seq)
) {clustered};

-- First sightings of neighbouring places in a queue or a source. sighting_pages.go has the format.
CREATE TABLE sighting_pages (
    route        BIGINT  NOT NULL,
    name         {bytes} NOT NULL,
    first_letter BIGINT  NOT NULL,
    entries      {bytes} NOT NULL,
    PRIMARY KEY (route, name, first_letter)
);

-- Changes that are committed, but not yet in the letters' own rows. See claims.go.
CREATE TABLE claims (
    route   BIGINT NOT NULL,
    version BIGINT NOT NULL,
    updates TEXT   NOT NULL,
    PRIMARY KEY (route, version)
);
ALTER TABLE routes ADD COLUMN open_claims INTEGER NOT NULL DEFAULT 0;

-- The index of letters by key_hash. keys.go says why it is a table of its own.
CREATE TABLE letter_keys (
    key_hash BIGINT NOT NULL,
    letter   BIGINT NOT NULL,
    route    BIGINT NOT NULL,
    PRIMARY KEY (key_hash, letter)
) {clustered};
INSERT INTO letter_keys SELECT key_hash, id, route FROM letters WHERE key_hash IS NOT NULL ORDER BY key_hash;
DROP INDEX letters_by_key;
