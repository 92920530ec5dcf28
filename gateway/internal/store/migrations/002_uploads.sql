-- Objects that are being written to a bucket, until a letter points to them.
-- One that is still here at its expire_time was left by a crash.
CREATE TABLE uploads (
    pointer     {bytes} PRIMARY KEY,
    expire_time BIGINT  NOT NULL
);
