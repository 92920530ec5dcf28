-- Format 1 stored a Service Bus transfer dead letter as a failure of the entity that it
-- was passing through. Flag it as unclaimed (4), so that a replay needs a destination.
-- identity.IsTransferEntry has the same test.
UPDATE letters SET flags = flags | 4
WHERE id IN (
    SELECT letter FROM sightings
    WHERE length(lookup) = 23 AND substr(lookup, 1, 1) = CAST('e' AS {bytes}) AND substr(lookup, 23, 1) = CAST('t' AS {bytes})
);
