-- A row of failure_groups is a variant. sorted says that merging has looked at it.
ALTER TABLE failure_groups ADD COLUMN sorted BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX failure_groups_unsorted ON failure_groups (route) WHERE NOT sorted;

-- A variant or a group that has become part of another. A link never changes.
-- spans is the byte ranges of its pattern that the parent masks.
CREATE TABLE group_links (
    route  BIGINT NOT NULL,
    id     BIGINT NOT NULL,
    parent BIGINT NOT NULL,
    spans  TEXT   NOT NULL,
    PRIMARY KEY (route, id)
) {clustered};
CREATE INDEX group_links_by_parent ON group_links (route, parent, id);

-- The work list. Only a group with no parent has a row.
CREATE TABLE group_states (
    route       BIGINT NOT NULL,
    id          BIGINT NOT NULL,
    clear_time  BIGINT NOT NULL DEFAULT 0,
    update_time BIGINT NOT NULL,
    assignee    TEXT   NOT NULL DEFAULT '',
    note        TEXT   NOT NULL DEFAULT '',
    ticket_url  TEXT   NOT NULL DEFAULT '',
    PRIMARY KEY (route, id)
);

-- The groups that a letter was in before it was reclassified. Their ids still select it.
CREATE TABLE former_groups (
    route    BIGINT NOT NULL,
    group_id BIGINT NOT NULL,
    letter   BIGINT NOT NULL,
    PRIMARY KEY (route, group_id, letter)
) {clustered};
