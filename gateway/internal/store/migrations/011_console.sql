-- A change of many letters that came with a request id. request_key is a hash of the
-- request, keyed by that id. finished says that its last commit was made.
ALTER TABLE audit ADD COLUMN request_key {bytes};
ALTER TABLE audit ADD COLUMN finished BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX audit_by_request ON audit (request_key) WHERE request_key IS NOT NULL;
