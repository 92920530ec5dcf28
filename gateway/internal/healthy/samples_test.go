package healthy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/config"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy/identity"
)

func route(id int64) *catalog.Route { return &catalog.Route{ID: id, Route: &config.Route{}} }

func text(body string) *dlqv1.Message { return &dlqv1.Message{Body: &dlqv1.Message_Text{Text: body}} }

func (s *Samples) offer(r *catalog.Route, n int, body string) {
	for range n {
		s.Passed(r, text(body))
	}
}

func (s *Samples) count(r *catalog.Route, body string) (n int) {
	for _, m := range s.messages(r.ID) {
		if m.GetText() == body {
			n++
		}
	}
	return n
}

func TestASampleFollowsTheTraffic(t *testing.T) {
	var s Samples
	r := route(1)
	s.offer(r, sampleSize, "old")
	require.Equal(t, sampleSize, s.count(r, "old"))
	s.offer(r, 5*horizon, "new")
	require.Len(t, s.messages(r.ID), sampleSize)
	require.Greater(t, s.count(r, "new"), sampleSize*9/10)
}

func TestMessagesThatPassAndThenFailDoNotPushOutHealthyOnes(t *testing.T) {
	var s Samples
	r := route(1)
	s.offer(r, sampleSize, "healthy")
	for range 720 {
		s.offer(r, 200, "doomed")
		s.Failed(r, 200)
	}
	require.GreaterOrEqual(t, s.count(r, "healthy"), sampleSize-200)
}

func TestSamplesStayWithinTheirBytes(t *testing.T) {
	var s Samples
	body := strings.Repeat("x", 50_000)
	for id := range int64(40) {
		s.offer(route(id), 100, body)
		total := 0
		for _, r := range s.routes {
			require.NotEmpty(t, r.entries)
			require.LessOrEqual(t, r.bytes, routeBytes)
			total += r.bytes
		}
		require.LessOrEqual(t, total, totalBytes)
	}
}

func TestForgettingAndRoutesThatKeepNoBodies(t *testing.T) {
	var s Samples
	first, second, bodiless := route(1), route(2), route(3)
	bodiless.Capture.OmitPayload = true
	for _, r := range []*catalog.Route{first, second, bodiless} {
		s.offer(r, 3, "m")
	}
	s.Forget(first.ID)
	require.Equal(t, []int{0, 3, 0}, []int{s.count(first, "m"), s.count(second, "m"), s.count(bodiless, "m")})
	s.Forget()
	require.Empty(t, s.messages(second.ID))
}

func TestWhichMessagesALetterIs(t *testing.T) {
	message := func(id, position string) *dlqv1.Message {
		m := text("same")
		m.IdValue, m.Origin = &dlqv1.Message_Id{Id: id}, &dlqv1.Origin{Position: position}
		return m
	}
	for name, c := range map[string]struct {
		messages []*dlqv1.Message
		key      string
		position int64
		left     string
	}{
		"by place":             {[]*dlqv1.Message{message("a", "1"), message("b", "2"), message("c", "3")}, "", 3, "a c "},
		"by key":               {[]*dlqv1.Message{message("a", ""), message("b", ""), message("c", "")}, "b", 9, "a c "},
		"another key":          {[]*dlqv1.Message{message("a", "")}, "b", 0, "a "},
		"another place":        {[]*dlqv1.Message{message("a", "1")}, "a", 9, "a "},
		"by a rare payload":    {[]*dlqv1.Message{message("", ""), message("", "4")}, "", 0, ""},
		"not by a common one":  {[]*dlqv1.Message{message("a", ""), message("b", ""), message("c", "")}, "", 0, "a b c "},
		"a repeat counts once": {[]*dlqv1.Message{message("a", ""), message("a", "1")}, "b", 9, "a "},
	} {
		s := newSuspects(c.messages, (*dlqv1.Message).GetId)
		s.strike(&store.Letter{Digest: identity.DigestOf([]byte("same")), BusinessKey: c.key, Position: c.position})
		left := ""
		for _, m := range s.remaining() {
			left += fmt.Sprint(m.GetId(), " ")
		}
		require.Equal(t, c.left, left, name)
	}
}

func BenchmarkPassed(b *testing.B) {
	var s Samples
	r, m := route(1), text(strings.Repeat("x", 1024))
	for b.Loop() {
		s.Passed(r, m)
	}
}
