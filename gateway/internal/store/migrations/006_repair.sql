-- What each auto_replay rule keeps between runs. memory is an autorule.Memory as JSON.
CREATE TABLE auto_replays (
    route  BIGINT NOT NULL,
    name   TEXT   NOT NULL,
    memory TEXT   NOT NULL,
    PRIMARY KEY (route, name)
);
