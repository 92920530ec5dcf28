-- Objects that are being written to a bucket, until a letter points to them.
-- One that is still here at its expire_time was left by a crash.
CREATE TABLE uploads (
    pointer     {bytes} PRIMARY KEY,
    expire_time BIGINT  NOT NULL
);

-- Pieces of a very large body, while it is being imported.
CREATE TABLE import_parts (
    route       BIGINT  NOT NULL,
    digest      {bytes} NOT NULL,
    start       BIGINT  NOT NULL,
    expire_time BIGINT  NOT NULL,
    data        {bytes} NOT NULL,
    PRIMARY KEY (route, digest, start)
);
