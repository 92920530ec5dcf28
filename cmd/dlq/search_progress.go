package main

import (
	"context"
	"crypto/rand"
	"time"

	"github.com/dustin/go-humanize"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/timing"
	"github.com/dlq-gateway/dlq/internal/words"
)

const progressInterval = 500 * time.Millisecond

// withProgress shows a person how far a call with a filter has come, once it takes a while.
type withProgress struct{ grpc.ClientConnInterface }

func (c withProgress) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	if _, searches := request.(interface{ GetFilter() *dlqv1.Filter }); !searches || !stderr.Terminal() {
		return c.ClientConnInterface.Invoke(ctx, method, request, reply, options...)
	}
	id := rand.Text()
	watching, stop := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		c.watch(watching, id)
	}()
	err := c.ClientConnInterface.Invoke(metadata.AppendToOutgoingContext(ctx, "Dlq-Search-Id", id), method, request, reply, options...)
	stop()
	<-stopped
	return err
}

func (c withProgress) watch(ctx context.Context, id string) {
	letters, shown := dlqv1.NewLetterServiceClient(c.ClientConnInterface), false
	for timing.Sleep(ctx, progressInterval) {
		// An answer from another replica has no total, and neither has an error.
		progress, _ := letters.GetSearchProgress(ctx, &dlqv1.GetSearchProgressRequest{Id: id})
		if progress.GetTotal() > 0 {
			stderr.Status("Searched " + humanize.Comma(progress.GetRead()) + " of " + words.Count(progress.GetTotal(), "letter"))
			shown = true
		}
	}
	if shown {
		stderr.EraseStatus()
	}
}
