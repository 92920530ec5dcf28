-- Requests for a second person's approval. job is 0 unless it holds a replay.
-- words is a dlq.v1.Approval with only the filter, the notes and the first letters.
-- plan is a dlq.v1.Replay with no payload in it.
-- selection has the ids of the letters to change, until the request ends.
CREATE TABLE approvals (
    id          {serial},
    route       BIGINT  NOT NULL,
    action      INTEGER NOT NULL,
    state       INTEGER NOT NULL,
    job         BIGINT  NOT NULL,
    letters     BIGINT  NOT NULL,
    changed     BIGINT  NOT NULL,
    reason      TEXT    NOT NULL,
    requester   TEXT    NOT NULL,
    subject     TEXT    NOT NULL,
    decider     TEXT    NOT NULL,
    create_time BIGINT  NOT NULL,
    expire_time BIGINT  NOT NULL,
    decide_time BIGINT  NOT NULL,
    words       {bytes},
    plan        {bytes},
    selection   {bytes}
);
CREATE INDEX approvals_by_state ON approvals (state, route);
CREATE INDEX approvals_by_job ON approvals (job);

-- What each person has lately done without approval, on routes that ask for it.
CREATE TABLE unapproved (
    id      {serial},
    route   BIGINT  NOT NULL,
    person  TEXT    NOT NULL,
    action  INTEGER NOT NULL,
    time    BIGINT  NOT NULL,
    letters BIGINT  NOT NULL
);
CREATE INDEX unapproved_by_route ON unapproved (route, time);

-- Sign-ins. id is derived from a random secret that only the client has, and data
-- is encrypted with another key from that secret. One replica at a time renews a
-- session's tokens, until renew_until.
CREATE TABLE sessions (
    id          TEXT PRIMARY KEY,
    person      TEXT    NOT NULL,
    create_time BIGINT  NOT NULL,
    expire_time BIGINT  NOT NULL,
    version     BIGINT  NOT NULL,
    renew_until BIGINT  NOT NULL,
    data        {bytes} NOT NULL
);
CREATE INDEX sessions_by_person ON sessions (person, create_time);
