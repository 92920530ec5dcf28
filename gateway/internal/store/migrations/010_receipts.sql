-- The replicas that share this store. Each renews its row while it runs, and deletes it when it stops.
CREATE TABLE mailboxes (
    address     TEXT   PRIMARY KEY,
    alive_until BIGINT NOT NULL
);

-- Calls and answers on their way from one replica to another. A body is encrypted with a key
-- that is not in the store. Losing a row loses no message, so PostgreSQL need not log it.
CREATE {unlogged} TABLE mail (
    recipient   TEXT    NOT NULL,
    id          TEXT    NOT NULL,
    expire_time BIGINT  NOT NULL,
    body        {bytes} NOT NULL,
    PRIMARY KEY (recipient, id)
);
