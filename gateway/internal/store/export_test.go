package store

// Queued returns how many writes wait for the next commit of a route's lane.
func (s *Store) Queued(route int64) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.lanes[s.engine.lane(route)])
}

// Exec changes rows behind the back of the Tx's tracking.
func (tx *Tx) Exec(query string, values ...any) { tx.exec(query, values...) }

// KeyHash is keyHash.
var KeyHash = keyHash

// SealedColumns returns "table.column" for each column that a change of key rewrites.
func SealedColumns() (names []string) {
	for _, table := range privateTables {
		for _, column := range table.columns() {
			names = append(names, table.name+"."+column.name)
		}
	}
	return names
}

// Plan runs the read of a cursor's first range on PostgreSQL, and returns how the server did it.
func (c *Cursor) Plan(limit int) (plan string, err error) {
	rest, values := c.nextOfRange(c.ranges[0][0], c.end(), limit)
	var line string
	c.session.each("EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) SELECT * FROM letters "+rest, values, args(&line), func() { plan += line + "\n" })
	return plan, c.session.err
}
