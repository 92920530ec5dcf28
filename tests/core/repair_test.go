package core_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func TestARepairedSendIsMadeAgainAfterAKill(t *testing.T) {
	const total = 200
	r := start(t, "")
	r.bury(t, numbered(0, total)...)
	request := pacedReplay(10)
	request.Repair = []*dlqv1.RepairStep{{Action: &dlqv1.RepairStep_Set{Set: "payload.amount"}, Value: "payload.amount + 0.5"}}
	id := r.StartReplay(t, request).GetId()
	restore := r.loseConfirmations(t, id)
	r.Kill()
	restore()
	r.Restart()
	r.repace(t, id, 0)

	// A send that could not be made again with the same bytes would be in doubt.
	requireSame(t, &dlqv1.ReplayCounts{Selected: total, Sent: total}, r.AwaitReplay(t, id, done).GetCounts())
	var want []*dlqv1.Message
	for n := range total {
		want = append(want, message("", fmt.Sprintf(`{"amount":%d.5}`, n)))
	}
	r.requireDelivered(t, want...)
	assert.Empty(t, r.possibleDuplicates(t))
}
