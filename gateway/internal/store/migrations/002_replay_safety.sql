-- home tells the store from a copy of it. See copy.go.
ALTER TABLE store ADD COLUMN home TEXT NOT NULL DEFAULT '';

ALTER TABLE routes ADD COLUMN pause_detail TEXT NOT NULL DEFAULT '';
ALTER TABLE routes ADD COLUMN return_delay BIGINT NOT NULL DEFAULT 0;

ALTER TABLE sends ADD COLUMN resends INTEGER NOT NULL DEFAULT 0;

ALTER TABLE completions ADD COLUMN place BIGINT NOT NULL DEFAULT 0;

-- progress is a pacing.Progress as JSON. return_delay, here and in routes, is in nanoseconds.
ALTER TABLE jobs ADD COLUMN progress TEXT NOT NULL DEFAULT '{}';
ALTER TABLE jobs ADD COLUMN return_delay BIGINT NOT NULL DEFAULT 0;
ALTER TABLE jobs ADD COLUMN unreadable BIGINT NOT NULL DEFAULT 0;
