package upgrade_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/dlq-gateway/dlq/drivers/drivertest"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// summary is a letter with its enums spelled short.
type summary struct{ Route, State, Reason, Body, History string }

// firstLetters is what the first format's fixtures hold, by message id. "unanswered"
// is SENDING there, and nobody can know its fate.
var firstLetters = map[string]summary{
	"unconfirmed": {payments, "IN_DOUBT", "REJECTED", `{"n": "unconfirmed"}`, "REPORTED SENT IN_DOUBT"},
	"head":        {payments, "RETRYING", "TIMEOUT", `{"n": "head"}`, "REPORTED"},
	"follower":    {payments, "PARKED", "UNSPECIFIED", `{"n": "follower"}`, "PARKED"},
	"captured":    {orders, "DEAD", "REJECTED", `{"n": "captured"}`, "CAPTURED SENT REPORTED"},
	"binary":      {orders, "DEAD", "MISSING_ENTITY", "\x00\xff\xfe\r\n", "REPORTED"},
	"unwanted":    {orders, "DISCARDED", "REJECTED", `{"n": "unwanted"}`, "REPORTED DISCARDED"},
	"processed":   {orders, "DEAD", "REJECTED", `{"n": "processed"}`, "REPORTED"},
	"completed":   {orders, "RESOLVED", "REJECTED", `{"n": "completed"}`, "REPORTED SENT RESOLVED"},
	"unanswered":  {orders, "IN_DOUBT", "REJECTED", `{"n": "unanswered"}`, "REPORTED SENDING IN_DOUBT"},
	"sent":        {orders, "SENT", "REJECTED", `{"n": "sent"}`, "REPORTED SENT"},
}

func summarize(l *dlqv1.Letter) summary {
	var history []string
	for _, event := range l.GetHistory() {
		history = append(history, strings.TrimPrefix(event.GetKind().String(), "EVENT_KIND_"))
	}
	return summary{
		Route: l.GetRoute(), State: strings.TrimPrefix(l.GetState().String(), "STATE_"),
		Reason: strings.TrimPrefix(l.GetReason().String(), "REASON_"),
		Body:   string(envelope.Body(l.GetMessage())), History: strings.Join(history, " "),
	}
}

func assertSame(t *testing.T, want, got any) {
	t.Helper()
	assert.Empty(t, cmp.Diff(want, got, protocmp.Transform()))
}

// checkLetters requires that the site has the fixture's letters, and returns them by message id.
func (s *site) checkLetters(want map[string]summary) map[string]*dlqv1.Letter {
	t := s.t
	s.AwaitCounts(t, orders, &dlqv1.Counts{Received: 7, Dead: 3, InDoubt: 1, Sent: 1, Resolved: 1, Discarded: 1})
	assertSame(t, &dlqv1.Counts{Received: 3, Retrying: 1, Parked: 1, InDoubt: 1}, s.Counts(t, payments))
	letters, got := map[string]*dlqv1.Letter{}, map[string]summary{}
	for _, listed := range s.AllLetters(t, "-", nil) {
		name, letter := listed.GetMessage().GetId(), s.Letter(t, listed.GetId())
		letters[name], got[name] = letter, summarize(letter)
	}
	assertSame(t, want, got)
	assertSame(t, binaryFailure().GetMessage(), letters["binary"].GetMessage())
	assertSame(t, binaryFailure().GetError(), letters["binary"].GetError())
	assert.Equal(t, []byte("\xff\x00"), letters["follower"].GetMessage().GetKeyData())
	assert.Equal(t, "a test order", letters["unwanted"].GetStateDetail())
	return letters
}

// checkBookkeeping shows that stored identities, groups, completions and keys still match new ones.
func (s *site) checkBookkeeping(letters map[string]*dlqv1.Letter) {
	t := s.t
	assert.Equal(t, letters["binary"].GetId(), s.report(binaryFailure()), "a repeated report")

	alike := binaryFailure()
	alike.RequestId, alike.Message = "report-2", named("alike")
	assert.Equal(t, letters["binary"].GetGroupId(), s.Letter(t, s.report(alike)).GetGroupId())

	assertSame(t, []*dlqv1.SkipCount{{Cause: dlqv1.Skip_SKIP_ALREADY_PROCESSED, Count: 1}},
		s.RunReplay(t, replayOf(orders, letters["processed"].GetId())).GetSkips())

	late := named("late")
	late.KeyValue = letters["head"].GetMessage().GetKeyValue()
	screened, err := s.Messages.Screen(t.Context(), &dlqv1.ScreenRequest{Route: payments, Messages: []*dlqv1.Message{late}})
	require.NoError(t, err)
	assert.Equal(t, dlqv1.Action_ACTION_PARKED, screened.GetVerdicts()[0].GetAction())
}

// checkArrivals requires that the broker got "binary" and "captured", and nothing else.
func (s *site) checkArrivals(replayID string) {
	t := s.t
	assertSame(t, &dlqv1.ReplayCounts{Selected: 2, Sent: 2}, s.AwaitReplay(t, replayID, dlqv1.ReplayState_REPLAY_STATE_DONE).GetCounts())
	arrived := map[string]*dlqv1.Message{}
	for _, m := range s.queue.Take(t, 2) {
		arrived[envelope.Find(m, envelope.MessageIDHeader).GetText()] = m
	}
	assert.Empty(t, drivertest.Diff(binaryFailure().GetMessage(), arrived["binary"]))
	assert.Empty(t, drivertest.Diff(named("captured"), arrived["captured"]))
	assert.True(t, s.queue.Empty(t))
}

func gunzip(t *testing.T, fixture string) []byte {
	t.Helper()
	packed, err := os.ReadFile(fixture)
	require.NoError(t, err)
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	data, err := io.ReadAll(reader)
	require.NoError(t, err)
	return data
}

func unpack(t *testing.T, fixture string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "dlq.db"), gunzip(t, fixture), 0o600))
	return dir
}

func TestFirstStoreOpensAndItsJobResumes(t *testing.T) {
	t.Parallel()
	s := start(t, unpack(t, storeFixture))
	letters := s.checkLetters(firstLetters)

	audit, err := s.Platform.ListAuditEntries(t.Context(), &dlqv1.ListAuditEntriesRequest{Route: orders})
	require.NoError(t, err)
	var entries []string
	for _, entry := range audit.GetEntries() {
		entries = append(entries, fmt.Sprintf("%s %s %d: %s", entry.GetActor(), entry.GetAction(), entry.GetCount(), entry.GetNote()))
	}
	assert.Contains(t, entries, "anonymous discard 1: a test order")

	paused, err := s.Replays.ListReplays(t.Context(), &dlqv1.ListReplaysRequest{State: []dlqv1.ReplayState{dlqv1.ReplayState_REPLAY_STATE_PAUSED}})
	require.NoError(t, err)
	require.Len(t, paused.GetReplays(), 1)
	job := paused.GetReplays()[0]
	assertSame(t, &dlqv1.ReplayCounts{Selected: 2, Pending: 2}, job.GetCounts())

	s.checkBookkeeping(letters)
	_, err = s.Replays.ResumeReplay(t.Context(), &dlqv1.ResumeReplayRequest{Id: job.GetId()})
	require.NoError(t, err)
	s.checkArrivals(job.GetId())
}

func TestFirstExportImportsAndReplays(t *testing.T) {
	t.Parallel()
	s := start(t, t.TempDir())
	s.pause(payments)
	assert.Contains(t, s.cli("import", exportFixture), "Imported 10 letters")
	letters := s.checkLetters(firstLetters)
	s.checkBookkeeping(letters)
	s.checkArrivals(s.StartReplay(t, replayOf(orders, letters["binary"].GetId(), letters["captured"].GetId())).GetId())
}
