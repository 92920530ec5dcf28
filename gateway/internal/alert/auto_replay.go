package alert

import (
	"context"
	"fmt"
	"strings"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// checkAutoReplay raises one alert for all the rules of the route that stopped themselves.
func (v *view) checkAutoReplay(ctx context.Context) error {
	if len(v.route.AutoReplay) == 0 {
		return nil
	}
	memories, err := v.store.RuleMemories(ctx, []int64{v.route.ID})
	var sentences []string
	for _, rule := range v.route.AutoReplay {
		m := memories[store.RuleKey{Route: v.route.ID, Name: rule.Name}]
		if m.Halt == dlqv1.AutoReplayState_AUTO_REPLAY_STATE_STOPPED {
			sentences = append(sentences, fmt.Sprintf("The auto_replay rule %s stopped: %s. Fix the cause, then run `dlq auto-replay resume %s %s`.",
				rule.Name, m.Detail, v.route.Name, rule.Name))
		}
	}
	v.raise(dlqv1.AlertKind_ALERT_KIND_AUTO_REPLAY_STOPPED, len(sentences) > 0, "%s", strings.Join(sentences, " "))
	return err
}
