package auth

import dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"

// roleSet has one bit per role.
type roleSet uint8

const (
	consumer roleSet = 1 << iota
	viewer
	operator
	admin

	// anyone is the rule of an RPC that needs no role, only a known caller.
	anyone roleSet = 0
)

// roles lists each role with those it includes. A viewer is not a consumer:
// consumers change letters and receive unredacted messages.
var roles = []struct {
	name          string
	bit, includes roleSet
}{
	{"consumer", consumer, consumer},
	{"viewer", viewer, viewer},
	{"operator", operator, consumer | viewer | operator},
	{"admin", admin, consumer | viewer | operator | admin},
}

func (s roleSet) names() []string {
	var names []string
	for _, role := range roles {
		if s&role.bit != 0 {
			names = append(names, role.name)
		}
	}
	return names
}

// rules gives each RPC its least role. Where there are two, either will do.
// An RPC that is missing here is refused to everyone.
var rules = map[string]roleSet{
	dlqv1.MessageService_ReportFailure_FullMethodName:       consumer,
	dlqv1.MessageService_BatchReportFailures_FullMethodName: consumer,
	dlqv1.MessageService_Screen_FullMethodName:              consumer,
	dlqv1.MessageService_Complete_FullMethodName:            consumer,
	dlqv1.MessageService_Publish_FullMethodName:             consumer,
	dlqv1.MessageService_Receive_FullMethodName:             consumer,
	dlqv1.MessageService_Ack_FullMethodName:                 consumer,
	dlqv1.MessageService_Nack_FullMethodName:                consumer,
	dlqv1.MessageService_Extend_FullMethodName:              consumer,

	dlqv1.LetterService_ListLetters_FullMethodName:       viewer,
	dlqv1.LetterService_GetLetter_FullMethodName:         viewer,
	dlqv1.LetterService_ListGroups_FullMethodName:        viewer,
	dlqv1.LetterService_GetSearchProgress_FullMethodName: viewer,
	dlqv1.LetterService_GetExplanation_FullMethodName:    viewer,
	dlqv1.LetterService_GetPayload_FullMethodName:        operator,
	dlqv1.LetterService_ExportLetters_FullMethodName:     operator,
	dlqv1.LetterService_DiscardLetters_FullMethodName:    operator,
	dlqv1.LetterService_RestoreLetters_FullMethodName:    operator,
	dlqv1.LetterService_ResolveLetters_FullMethodName:    operator,
	dlqv1.LetterService_GetGroup_FullMethodName:          viewer,
	dlqv1.LetterService_GetSummary_FullMethodName:        viewer,
	dlqv1.LetterService_UpdateGroup_FullMethodName:       operator,
	dlqv1.LetterService_ReclassifyLetters_FullMethodName: operator,
	dlqv1.LetterService_PurgeLetters_FullMethodName:      admin,
	dlqv1.LetterService_EraseLetters_FullMethodName:      admin,
	dlqv1.LetterService_ImportLetters_FullMethodName:     admin,

	dlqv1.ReplayService_ListReplays_FullMethodName:     viewer,
	dlqv1.ReplayService_GetReplay_FullMethodName:       viewer,
	dlqv1.ReplayService_ListReplayItems_FullMethodName: viewer,
	dlqv1.ReplayService_CreateReplay_FullMethodName:    operator,
	dlqv1.ReplayService_PauseReplay_FullMethodName:     operator,
	dlqv1.ReplayService_ResumeReplay_FullMethodName:    operator,
	dlqv1.ReplayService_CancelReplay_FullMethodName:    operator,
	dlqv1.ReplayService_UpdateReplay_FullMethodName:    operator,

	dlqv1.ReplayService_ListAutoReplays_FullMethodName:  viewer,
	dlqv1.ReplayService_PauseAutoReplay_FullMethodName:  operator,
	dlqv1.ReplayService_ResumeAutoReplay_FullMethodName: operator,

	// The handlers of Approve and Reject also ask for the role of the held call.
	dlqv1.PlatformService_ListApprovals_FullMethodName: viewer,
	dlqv1.PlatformService_GetApproval_FullMethodName:   viewer,
	dlqv1.PlatformService_Approve_FullMethodName:       operator,
	dlqv1.PlatformService_Reject_FullMethodName:        operator,
	dlqv1.ReplayService_ApproveReplay_FullMethodName:   operator,
	dlqv1.ReplayService_RejectReplay_FullMethodName:    operator,

	dlqv1.RouteService_GetSchema_FullMethodName:   consumer | viewer,
	dlqv1.RouteService_ListRoutes_FullMethodName:  viewer,
	dlqv1.RouteService_GetRoute_FullMethodName:    viewer,
	dlqv1.RouteService_GetActivity_FullMethodName: viewer,
	dlqv1.RouteService_TestSchema_FullMethodName:  operator,
	dlqv1.RouteService_PauseRoute_FullMethodName:  operator,
	dlqv1.RouteService_ResumeRoute_FullMethodName: operator,
	dlqv1.RouteService_CheckRoute_FullMethodName:  operator,

	dlqv1.PlatformService_ListAlerts_FullMethodName:       viewer,
	dlqv1.PlatformService_ListAuditEntries_FullMethodName: viewer,
	dlqv1.PlatformService_GetEncryption_FullMethodName:    viewer,
	dlqv1.PlatformService_GetCaller_FullMethodName:        anyone,
}
