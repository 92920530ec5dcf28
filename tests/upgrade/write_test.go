package upgrade_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

func named(id string) *dlqv1.Message {
	return &dlqv1.Message{IdValue: &dlqv1.Message_Id{Id: id}, Body: &dlqv1.Message_Text{Text: `{"n": "` + id + `"}`}}
}

func (s *site) reject(route string, m *dlqv1.Message) string {
	return s.report(&dlqv1.ReportFailureRequest{Route: route, Message: m, Reason: dlqv1.Reason_REASON_REJECTED})
}

func (s *site) complete(m *dlqv1.Message) {
	_, err := s.Messages.Complete(s.t.Context(), &dlqv1.CompleteRequest{Route: orders, Messages: []*dlqv1.Message{m}})
	require.NoError(s.t, err)
}

// sendAgain replays a letter of orders and returns what its consumer gets.
func (s *site) sendAgain(id string) *dlqv1.Message {
	s.RunReplay(s.t, replayOf(orders, id))
	return s.queue.Take(s.t, 1)[0]
}

func (s *site) fillPayments() {
	unconfirmed := s.reject(payments, named("unconfirmed"))
	s.RunReplay(s.t, replayOf(payments, unconfirmed))
	s.AwaitState(s.t, unconfirmed, dlqv1.State_STATE_IN_DOUBT)

	s.pause(payments)
	head, follower := named("head"), named("follower")
	head.KeyValue = &dlqv1.Message_KeyData{KeyData: []byte("\xff\x00")}
	follower.KeyValue = head.GetKeyValue()
	s.report(&dlqv1.ReportFailureRequest{Route: payments, Message: head, Reason: dlqv1.Reason_REASON_TIMEOUT})
	_, err := s.Messages.Screen(s.t.Context(), &dlqv1.ScreenRequest{Route: payments, Messages: []*dlqv1.Message{follower}})
	require.NoError(s.t, err)
}

func (s *site) fillOrders() {
	t := s.t
	s.queue.Send(t, named("captured"))
	s.queue.Fail(t, 1)
	s.AwaitCounts(t, orders, &dlqv1.Counts{Received: 1, Dead: 1})
	captured := s.AllLetters(t, orders, nil)[0].GetId()
	s.reject(orders, s.sendAgain(captured))

	s.pause(orders)
	job := s.StartReplay(t, replayOf(orders, captured, s.report(binaryFailure())))
	_, err := s.Replays.PauseReplay(t.Context(), &dlqv1.PauseReplayRequest{Id: job.GetId()})
	require.NoError(t, err)
	_, err = s.Routes.ResumeRoute(t.Context(), &dlqv1.ResumeRouteRequest{Route: orders})
	require.NoError(t, err)

	_, err = s.Letters.DiscardLetters(t.Context(), &dlqv1.DiscardLettersRequest{
		Route: orders, Filter: &dlqv1.Filter{Ids: []string{s.reject(orders, named("unwanted"))}}, Note: "a test order",
	})
	require.NoError(t, err)
	s.reject(orders, named("processed"))
	s.complete(named("processed"))
	s.complete(s.sendAgain(s.reject(orders, named("completed"))))

	// The first send leaves the broker's description cached, so the second gets as far as publishing.
	unanswered := s.reject(orders, named("unanswered"))
	s.sendAgain(s.reject(orders, named("sent")))
	s.nats.Proxy().DropReplies()
	s.StartReplay(t, replayOf(orders, unanswered))
	s.AwaitState(t, unanswered, dlqv1.State_STATE_SENDING)
}

// TestWriteFixture records the current format. A released fixture is never written again.
func TestWriteFixture(t *testing.T) {
	if os.Getenv("DLQ_WRITE_FIXTURE") != "1" {
		t.Skip("DLQ_WRITE_FIXTURE=1 writes the fixture of a format that is not released yet")
	}
	s := start(t, t.TempDir())
	s.fillPayments()
	s.fillOrders()
	export := s.cli("export")
	require.EqualValues(t, 1, s.Counts(t, orders).GetSending())
	s.Kill()

	backup := filepath.Join(s.Dir, "backup.db")
	s.cli("backup", backup, "--config", filepath.Join(s.Dir, "dlq.yaml"))
	store, err := os.ReadFile(backup)
	require.NoError(t, err)
	writeGzip(t, storeFixture, store)
	require.NoError(t, os.WriteFile(exportFixture, []byte(export), 0o600))
}

func writeGzip(t *testing.T, fixture string, data []byte) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(data)
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	require.NoError(t, os.MkdirAll(filepath.Dir(fixture), 0o755))
	require.NoError(t, os.WriteFile(fixture, packed.Bytes(), 0o600))
}
