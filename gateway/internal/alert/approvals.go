package alert

import (
	"fmt"
	"time"

	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/words"
)

const approvalKind = dlqv1.AlertKind_ALERT_KIND_APPROVAL

// checkApprovals raises an alert for each open request of the route. Its condition has
// the request's id in place of a group's. It leaves out the note, which can quote a message.
func (v *view) checkApprovals(open []*store.Approval) {
	for _, request := range open {
		if request.Route != v.route.ID {
			continue
		}
		what := fmt.Sprintf("%s asks to %s %s", request.Requester.Name, words.Enum(request.Action), words.Count(request.Letters, "letter"))
		next := fmt.Sprintf("It needs approval because %s. Decide by %s", request.Reason, request.ExpireTime.Proto().AsTime().Format(time.DateTime+" UTC"))
		if request.State == dlqv1.ApprovalState_APPROVAL_STATE_APPLYING {
			next = "It is approved, but not finished. The gateway keeps trying. To try now, approve it again"
		}
		v.wanted[store.Condition{Kind: approvalKind, Group: request.ID}] = fmt.Sprintf("%s. %s: dlq approvals approve %d", what, next, request.ID)
	}
}
