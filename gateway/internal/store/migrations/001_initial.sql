-- Times are microseconds since 1970. Words in braces are spelled by each dialect.

CREATE TABLE store (
    id TEXT NOT NULL
);

{letter id source};

-- Every write locks its route's row first. The row with an empty name carries
-- the lease for retention and alerts.
CREATE TABLE routes (
    id              {serial},
    name            TEXT    NOT NULL UNIQUE,
    owner           TEXT    NOT NULL DEFAULT '',
    redact          TEXT    NOT NULL DEFAULT '',
    received        BIGINT  NOT NULL DEFAULT 0,
    purged          BIGINT  NOT NULL DEFAULT 0,
    failures        BIGINT  NOT NULL DEFAULT 0,
    version         BIGINT  NOT NULL DEFAULT 0,
    paused          BOOLEAN NOT NULL DEFAULT FALSE,
    unmarked        BOOLEAN NOT NULL DEFAULT FALSE,
    ladder_sent     BIGINT  NOT NULL DEFAULT 0,
    ladder_returned BIGINT  NOT NULL DEFAULT 0,
    ladder_time     BIGINT  NOT NULL DEFAULT 0,
    outage_since    BIGINT  NOT NULL DEFAULT 0,
    outage_barred   BIGINT  NOT NULL DEFAULT 0,
    lease_holder    TEXT    NOT NULL DEFAULT '',
    lease_epoch     BIGINT  NOT NULL DEFAULT 0,
    lease_until     BIGINT  NOT NULL DEFAULT 0
);

CREATE TABLE letters (
    id            {key},
    route         BIGINT  NOT NULL,
    create_time   BIGINT  NOT NULL,
    payload       INTEGER NOT NULL,
    size          BIGINT  NOT NULL,
    record_size   BIGINT  NOT NULL,
    position      BIGINT  NOT NULL,
    state         INTEGER NOT NULL,
    send          INTEGER NOT NULL,
    state_time    BIGINT  NOT NULL,
    due_time      BIGINT  NOT NULL,
    rung          INTEGER NOT NULL,
    replays       INTEGER NOT NULL,
    attempts      BIGINT  NOT NULL,
    group_id      BIGINT  NOT NULL,
    reason        INTEGER NOT NULL,
    failure_time  BIGINT  NOT NULL,
    failure_event INTEGER NOT NULL,
    events        INTEGER NOT NULL,
    flags         INTEGER NOT NULL,
    detail        TEXT,
    digest        {bytes} NOT NULL,
    business_key  {bytes},
    key_hash      BIGINT,
    order_key     {bytes}
);
CREATE INDEX letters_by_state ON letters (route, state, id);
CREATE INDEX letters_by_group ON letters (route, group_id, id);
CREATE INDEX letters_by_key ON letters (key_hash) WHERE key_hash IS NOT NULL;
-- A query asks for one of these two by writing "route + 0". Without statistics,
-- PostgreSQL would as soon read the whole route through one of the first two. For
-- SQLite, a column that it is compared with needs "+ 0" as well.
CREATE INDEX letters_due ON letters ((route + 0), state, due_time) WHERE due_time > 0;
CREATE INDEX letters_open ON letters ((route + 0), order_key, position, id)
    WHERE order_key IS NOT NULL AND (state < 6 OR due_time > 0);

-- What never changes. record is a dlq.v1.Letter with the message, less its body,
-- and the first event. A body in object storage leaves a pointer instead.
-- sightings lists those made when the letter was created, which spares them an index.
CREATE TABLE contents (
    letter    {key},
    record    {bytes} NOT NULL,
    sightings {bytes},
    pointer   TEXT,
    body      {bytes}
);

-- Later history, as dlq.v1.Event. Sends are history too, and have their own table.
CREATE TABLE events (
    letter BIGINT  NOT NULL,
    seq    INTEGER NOT NULL,
    event  {bytes} NOT NULL,
    PRIMARY KEY (letter, seq)
);

CREATE TABLE sends (
    letter      BIGINT  NOT NULL,
    send        INTEGER NOT NULL,
    route       BIGINT  NOT NULL,
    job         BIGINT  NOT NULL,
    item        BIGINT  NOT NULL,
    claim_time  BIGINT  NOT NULL,
    dedup_until BIGINT  NOT NULL,
    flags       INTEGER NOT NULL,
    digest      {bytes} NOT NULL,
    destination TEXT    NOT NULL,
    PRIMARY KEY (letter, send)
) {clustered};

CREATE TABLE sightings (
    route  BIGINT  NOT NULL,
    lookup {bytes} NOT NULL,
    letter BIGINT  NOT NULL,
    send   INTEGER NOT NULL,
    proof  {bytes} NOT NULL,
    later  BOOLEAN NOT NULL,
    PRIMARY KEY (route, lookup, letter, send)
) {clustered};
CREATE INDEX sightings_by_letter ON sightings (letter) WHERE later;

CREATE TABLE completions (
    route        BIGINT  NOT NULL,
    business_key {bytes} NOT NULL,
    digest       {bytes} NOT NULL,
    key_hash     BIGINT  NOT NULL,
    time         BIGINT  NOT NULL,
    PRIMARY KEY (route, business_key, digest)
) {clustered};

-- The latest completed message of each ordering key.
CREATE TABLE marks (
    route     BIGINT  NOT NULL,
    order_key {bytes} NOT NULL,
    log       {bytes} NOT NULL,
    position  BIGINT  NOT NULL,
    time      BIGINT  NOT NULL,
    PRIMARY KEY (route, order_key)
) {clustered};

CREATE TABLE failure_groups (
    route      BIGINT  NOT NULL,
    id         BIGINT  NOT NULL,
    reason     INTEGER NOT NULL,
    error_type TEXT    NOT NULL,
    path       TEXT    NOT NULL,
    pattern    TEXT    NOT NULL,
    first_seen BIGINT  NOT NULL,
    last_seen  BIGINT  NOT NULL,
    PRIMARY KEY (route, id)
);
CREATE INDEX failure_groups_by_age ON failure_groups (first_seen);

-- In counts and activity, group 0 is the whole route.
CREATE TABLE counts (
    route    BIGINT  NOT NULL,
    group_id BIGINT  NOT NULL,
    state    INTEGER NOT NULL,
    letters  BIGINT  NOT NULL,
    bytes    BIGINT  NOT NULL,
    PRIMARY KEY (route, group_id, state)
) {clustered};

CREATE TABLE activity (
    route    BIGINT NOT NULL,
    group_id BIGINT NOT NULL,
    minute   BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    PRIMARY KEY (route, group_id, minute)
) {clustered};

-- State 0 is a job whose selection is still being written.
CREATE TABLE jobs (
    id          {serial},
    route       BIGINT  NOT NULL,
    state       INTEGER NOT NULL,
    detail      TEXT    NOT NULL,
    rate        DOUBLE PRECISION NOT NULL,
    self_paused BOOLEAN NOT NULL,
    resumes     INTEGER NOT NULL,
    create_time BIGINT  NOT NULL,
    end_time    BIGINT  NOT NULL,
    creator     TEXT    NOT NULL,
    request_id  {bytes},
    warnings    TEXT    NOT NULL,
    request     {bytes} NOT NULL,
    UNIQUE (route, request_id)
);
CREATE INDEX jobs_by_state ON jobs (route, state);

CREATE TABLE items (
    job     BIGINT  NOT NULL,
    seq     BIGINT  NOT NULL,
    letter  BIGINT  NOT NULL,
    replays INTEGER NOT NULL,
    size    BIGINT  NOT NULL,
    state   INTEGER NOT NULL DEFAULT 1,
    skip    INTEGER NOT NULL DEFAULT 0,
    detail  TEXT    NOT NULL DEFAULT '',
    PRIMARY KEY (job, seq)
) {clustered};

CREATE TABLE item_counts (
    job   BIGINT  NOT NULL,
    state INTEGER NOT NULL,
    skip  INTEGER NOT NULL,
    items BIGINT  NOT NULL,
    PRIMARY KEY (job, state, skip)
) {clustered};

CREATE TABLE audit (
    id      {serial},
    route   BIGINT NOT NULL,
    time    BIGINT NOT NULL,
    actor   TEXT   NOT NULL,
    action  TEXT   NOT NULL,
    target  TEXT   NOT NULL,
    letters BIGINT NOT NULL,
    note    TEXT   NOT NULL,
    detail  TEXT   NOT NULL
);
CREATE INDEX audit_by_route ON audit (route, id);

CREATE TABLE alerts (
    id        {serial},
    route     BIGINT  NOT NULL,
    kind      INTEGER NOT NULL,
    group_id  BIGINT  NOT NULL,
    summary   TEXT    NOT NULL,
    fire_time BIGINT  NOT NULL,
    UNIQUE (route, kind, group_id)
);

-- Webhook calls that are still owed. alert is a dlq.v1.Alert.
CREATE TABLE notifications (
    id       {serial},
    route    BIGINT  NOT NULL,
    webhook  TEXT    NOT NULL,
    attempts INTEGER NOT NULL,
    due_time BIGINT  NOT NULL,
    alert    {bytes} NOT NULL
);

-- Objects whose letters are purged, until they are deleted too.
CREATE TABLE orphans (
    pointer TEXT PRIMARY KEY
);
