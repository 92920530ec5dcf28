// Package autoreplay runs a route's auto_replay rules, and lets people see and steer them.
// A rule only chooses letters: package jobs starts an ordinary replay for them.
package autoreplay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/jobs"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
	"github.com/dlq-gateway/dlq/policy/autorule"
)

const (
	paused  = dlqv1.AutoReplayState_AUTO_REPLAY_STATE_PAUSED
	stopped = dlqv1.AutoReplayState_AUTO_REPLAY_STATE_STOPPED
)

// Service is safe for concurrent use.
type Service struct {
	store *store.Store
	jobs  *jobs.Service
}

// New returns the service of one replica.
func New(letters *store.Store, replays *jobs.Service) *Service {
	return &Service{store: letters, jobs: replays}
}

// List describes the rules of some routes.
func (s *Service) List(ctx context.Context, routes []*catalog.Route) (described []*dlqv1.AutoReplay, err error) {
	memories, err := s.store.RuleMemories(ctx, catalog.IDs(routes))
	if err != nil {
		return nil, err
	}
	for _, route := range routes {
		for _, rule := range route.AutoReplay {
			one, err := s.describe(ctx, route, rule, memories[store.RuleKey{Route: route.ID, Name: rule.Name}])
			if err != nil {
				return nil, err
			}
			described = append(described, one)
		}
	}
	return described, nil
}

func (s *Service) describe(ctx context.Context, route *catalog.Route, rule autorule.Rule, m autorule.Memory) (_ *dlqv1.AutoReplay, err error) {
	described := &dlqv1.AutoReplay{Route: route.Name, Name: rule.Name, Where: rule.Where, State: m.Halt, StateDetail: m.Detail, LastReplayTime: m.LastTime.Proto()}
	if m.LastReplay != 0 {
		described.LastReplayId = strconv.FormatInt(m.LastReplay, 10)
	}
	if rule.Schedule == nil {
		described.After = durationpb.New(rule.After)
	} else {
		described.Schedule, described.TimeZone = rule.Schedule.Spec, rule.Schedule.TimeZone
	}
	if !m.Active() {
		return described, nil
	}
	if rule.Schedule != nil {
		described.NextRunTime = rule.Schedule.Next(cmp.Or(m.Served, store.Now())).Proto()
	}
	described.State = dlqv1.AutoReplayState_AUTO_REPLAY_STATE_ACTIVE
	described.StateDetail, err = s.activeDetail(ctx, route, m)
	return described, err
}

// activeDetail says why an active rule leaves letters unsent, if it does.
func (s *Service) activeDetail(ctx context.Context, route *catalog.Route, m autorule.Memory) (string, error) {
	row, err := s.store.Route(ctx, route.ID)
	if err != nil {
		return "", err
	}
	last, err := s.replays(ctx, m.Recent[:min(len(m.Recent), 1)])
	switch {
	case row.Paused:
		return "waiting: the route is paused", err
	case len(last) > 0 && !last[0].Ended():
		return fmt.Sprintf("waiting: replay %d is %s", last[0].ID, words.Enum(last[0].State)), err
	case m.HeldBack > 0:
		return fmt.Sprintf("a check holds back %s; plan a replay to see which", words.Count(m.HeldBack, "letter")), err
	}
	return "", err
}

// replays returns those of a rule's replays that are still kept, newest first.
func (s *Service) replays(ctx context.Context, ids []int64) (replays []autorule.Replay, err error) {
	found, err := s.store.JobsByID(ctx, ids)
	for _, job := range found {
		totals := job.Tally.Totals()
		replays = append(replays, autorule.Replay{
			ID: job.ID, State: job.State, SelfPaused: job.SelfPaused,
			Sent: totals.Sent, Returned: totals.Returned, Refused: job.Tally.Count(dlqv1.ItemState_ITEM_STATE_FAILED),
		})
	}
	return replays, err
}

func ruleNamed(route *catalog.Route, name string) (autorule.Rule, error) {
	i := slices.IndexFunc(route.AutoReplay, func(rule autorule.Rule) bool { return rule.Name == name })
	if i < 0 {
		return autorule.Rule{}, problem.New(problem.NotFound, "route %s has no auto_replay rule %.200q", route.Name, name)
	}
	return route.AutoReplay[i], nil
}

// Pause keeps a rule from starting replays, and cancels the one that it has under way.
func (s *Service) Pause(ctx context.Context, route *catalog.Route, name, actor, note string) (*dlqv1.AutoReplay, error) {
	rule, err := ruleNamed(route, name)
	if err != nil {
		return nil, err
	}
	m, err := s.update(ctx, route, name, func(tx *store.Tx, m *autorule.Memory) {
		if m.Halt != paused {
			m.Halt, m.Detail = paused, "paused by "+actor
			tx.Audit(store.Action{Actor: actor, Name: "auto_replay.pause", Target: name, Note: note})
		}
	})
	if err == nil {
		err = s.cancelLast(ctx, route, m, actor)
	}
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, route, rule, m)
}

// Resume starts a paused or stopped rule again. It cancels the replay that the rule left
// paused, so that the next one takes those letters and starts from a canary.
func (s *Service) Resume(ctx context.Context, route *catalog.Route, name, actor, note string) (*dlqv1.AutoReplay, error) {
	rule, err := ruleNamed(route, name)
	if err != nil {
		return nil, err
	}
	m, err := s.memory(ctx, route, name)
	if err == nil && !m.Active() {
		err = s.cancelLast(ctx, route, m, actor)
	}
	if err != nil {
		return nil, err
	}
	m, err = s.update(ctx, route, name, func(tx *store.Tx, m *autorule.Memory) {
		if !m.Active() {
			*m = m.Resumed(tx.Now)
			tx.Audit(store.Action{Actor: actor, Name: "auto_replay.resume", Target: name, Note: note})
		}
	})
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, route, rule, m)
}

func (s *Service) cancelLast(ctx context.Context, route *catalog.Route, m autorule.Memory, actor string) error {
	last, err := s.replays(ctx, []int64{m.LastReplay})
	if err != nil || len(last) == 0 || last[0].Ended() {
		return err
	}
	return s.steer(ctx, route, m.LastReplay, jobs.Cancel(), actor)
}

// steer takes a replay that has ended meanwhile as a success.
func (s *Service) steer(ctx context.Context, route *catalog.Route, replay int64, command jobs.Command, actor string) error {
	_, err := s.jobs.Steer(ctx, route, replay, command, actor)
	if refusal, ok := errors.AsType[*problem.Error](err); ok && refusal.Kind == problem.FailedPrecondition {
		return nil
	}
	return err
}

func (s *Service) memory(ctx context.Context, route *catalog.Route, name string) (autorule.Memory, error) {
	memories, err := s.store.RuleMemories(ctx, []int64{route.ID})
	return memories[store.RuleKey{Route: route.ID, Name: name}], err
}

// update changes a rule's memory with the route locked, and returns the result.
func (s *Service) update(ctx context.Context, route *catalog.Route, name string, change func(*store.Tx, *autorule.Memory)) (m autorule.Memory, err error) {
	err = s.store.Write(ctx, route.ID, func(tx *store.Tx) error {
		m = tx.RuleMemory(name)
		change(tx, &m)
		tx.SaveRuleMemory(name, m)
		return nil
	})
	return m, err
}
