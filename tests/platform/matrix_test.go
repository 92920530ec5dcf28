package platform_test

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	reflection "google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/descriptorpb"
)

// mayCall is the role matrix: the RPCs of each set of roles. It is written apart from the
// gateway's own rules, so that a mistake there shows.
var mayCall = map[string]string{
	"consumer viewer operator admin": "GetCaller GetSchema",
	"consumer operator admin":        "ReportFailure BatchReportFailures Screen Complete Publish Receive Ack Nack Extend",
	"viewer operator admin": `
		ListLetters GetLetter GetExplanation GetSearchProgress ListGroups GetGroup GetSummary
		ListReplays GetReplay ListReplayItems ListAutoReplays
		ListRoutes GetRoute GetActivity
		ListAlerts ListApprovals GetApproval ListAuditEntries GetEncryption`,
	"operator admin": `
		GetPayload ExportLetters DiscardLetters RestoreLetters ResolveLetters ReclassifyLetters UpdateGroup
		CreateReplay PauseReplay ResumeReplay CancelReplay UpdateReplay ApproveReplay RejectReplay PauseAutoReplay ResumeAutoReplay
		PauseRoute ResumeRoute CheckRoute TestSchema
		Approve Reject`,
	"admin": "PurgeLetters EraseLetters ImportLetters",
}

func rolesOf(r rpc) []string {
	for roles, names := range mayCall {
		if slices.Contains(strings.Fields(names), r.name()) {
			return strings.Fields(roles)
		}
	}
	return nil
}

// TestEveryRPCChecksItsCaller tries each of allRPCs. This asks the running gateway what it serves,
// so that no call is left out of that test, and the matrix has no name too many or twice.
func TestTheRoleMatrixHasEveryCallOfBothTransports(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	var inMatrix, triedMethods, triedEndpoints []string
	for _, names := range mayCall {
		inMatrix = append(inMatrix, strings.Fields(names)...)
	}
	for _, r := range allRPCs() {
		triedMethods, triedEndpoints = append(triedMethods, r.name()), append(triedEndpoints, endpoint(r.verb, r.path))
	}
	assert.ElementsMatch(t, triedMethods, inMatrix, "mayCall")
	assert.ElementsMatch(t, triedMethods, s.grpcMethods(), "gRPC")
	assert.ElementsMatch(t, triedEndpoints, s.restEndpoints(), "REST")
}

var placeholder = regexp.MustCompile(`\{\w+}`)

func endpoint(verb, path string) string {
	return strings.ToUpper(verb) + " " + placeholder.ReplaceAllString(path, "*")
}

func (s *site) restEndpoints() (endpoints []string) {
	_, body := s.REST(http.MethodGet, "/openapi.json", "")
	var spec struct {
		Paths map[string]map[string]json.RawMessage
	}
	require.NoError(s.t, json.Unmarshal([]byte(body), &spec))
	for path, operations := range spec.Paths {
		for verb := range operations {
			endpoints = append(endpoints, endpoint(verb, path))
		}
	}
	return endpoints
}

// grpcMethods leaves out health and reflection, which are open to all.
func (s *site) grpcMethods() (methods []string) {
	stream := must(reflection.NewServerReflectionClient(s.Conn).ServerReflectionInfo(s.t.Context()))(s.t)
	ask := func(request *reflection.ServerReflectionRequest) *reflection.ServerReflectionResponse {
		require.NoError(s.t, stream.Send(request))
		return must(stream.Recv())(s.t)
	}
	listed := ask(&reflection.ServerReflectionRequest{MessageRequest: &reflection.ServerReflectionRequest_ListServices{}})
	for _, served := range listed.GetListServicesResponse().GetService() {
		name := served.GetName()
		if strings.HasPrefix(name, "grpc.health.") || strings.HasPrefix(name, "grpc.reflection.") {
			continue
		}
		found := ask(&reflection.ServerReflectionRequest{MessageRequest: &reflection.ServerReflectionRequest_FileContainingSymbol{FileContainingSymbol: name}})
		var file descriptorpb.FileDescriptorProto
		require.NoError(s.t, proto.Unmarshal(found.GetFileDescriptorResponse().GetFileDescriptorProto()[0], &file))
		for _, service := range file.GetService() {
			if file.GetPackage()+"."+service.GetName() != name {
				continue
			}
			for _, method := range service.GetMethod() {
				methods = append(methods, method.GetName())
			}
		}
	}
	return methods
}
