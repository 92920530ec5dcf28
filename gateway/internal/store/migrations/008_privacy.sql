-- key_state names the encryption keys in use. See keystate.go. It is the same in every
-- row, so that a write learns it together with its lock.
ALTER TABLE routes ADD COLUMN key_state TEXT NOT NULL DEFAULT '';

-- How far the rewriting after a change of key is, and what holds it up.
ALTER TABLE store ADD COLUMN rewrite_percent INTEGER NOT NULL DEFAULT 0;
ALTER TABLE store ADD COLUMN rewrite_problem TEXT NOT NULL DEFAULT '';

-- The number of erasures so far, and the number of the latest one on each route.
ALTER TABLE store ADD COLUMN erasures BIGINT NOT NULL DEFAULT 0;
ALTER TABLE routes ADD COLUMN last_erasure BIGINT NOT NULL DEFAULT 0;

-- The running replicas. first_key is the key that each wants for new data, and
-- erasures counts those that it has applied to its memory.
CREATE TABLE replicas (
    id          TEXT PRIMARY KEY,
    first_key   TEXT   NOT NULL,
    erasures    BIGINT NOT NULL,
    expire_time BIGINT NOT NULL
);
