package store

import (
	"context"
	"database/sql"
	"encoding/json"

	"github.com/dlq-gateway/dlq/policy/autorule"
)

// RuleKey names an auto_replay rule.
type RuleKey struct {
	Route int64
	Name  string
}

// RuleMemories returns what the rules of some routes keep. A rule that has kept nothing is absent.
func (s *Store) RuleMemories(ctx context.Context, routes []int64) (map[RuleKey]autorule.Memory, error) {
	r := s.reader(ctx)
	memories := r.ruleMemories(routes)
	return memories, r.err
}

// RuleMemory returns what one of the route's rules keeps.
func (tx *Tx) RuleMemory(name string) autorule.Memory {
	return tx.ruleMemories([]int64{tx.Route.ID})[RuleKey{tx.Route.ID, name}]
}

func (s *session) ruleMemories(routes []int64) map[RuleKey]autorule.Memory {
	memories := map[RuleKey]autorule.Memory{}
	var key RuleKey
	var text sql.RawBytes
	s.each("SELECT route, name, memory FROM auto_replays WHERE route {in ints}", args(routes), args(&key.Route, &key.Name, &text), func() {
		var memory autorule.Memory
		s.fail(json.Unmarshal(text, &memory))
		memories[key] = memory
	})
	return memories
}

// SaveRuleMemory writes what one of the route's rules keeps.
func (tx *Tx) SaveRuleMemory(name string, memory autorule.Memory) {
	text, err := json.Marshal(memory)
	tx.fail(err)
	tx.exec("INSERT INTO auto_replays (route, name, memory) VALUES (?, ?, ?) ON CONFLICT (route, name) DO UPDATE SET memory = excluded.memory",
		tx.Route.ID, name, string(text))
}

// JobsByID returns those of the jobs that are still kept, newest first.
func (s *Store) JobsByID(ctx context.Context, ids []int64) ([]*Job, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	r := s.reader(ctx)
	jobs := r.jobs("WHERE id {in ints} ORDER BY id DESC", ids)
	return jobs, r.err
}
