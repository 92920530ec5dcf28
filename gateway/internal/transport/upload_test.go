package transport

import (
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/limits"
)

func TestEveryKindOfRequestIsChargedUntilItIsAnswered(t *testing.T) {
	const size = 2 << 20
	memory, text := budget.New(512<<20), strings.Repeat("x", size)
	charged := make(chan int64, 1)
	// Under the race detector, compressing the largest request can take a minute.
	patient := timeouts{header: generous, stall: generous, upload: limits.UploadTimeout}
	f := start(t, setup{Options: Options{Memory: memory}, timeouts: patient, answer: func(context.Context) (proto.Message, error) {
		charged <- memory.LargeCalls.Used()
		return &emptypb.Empty{}, nil
	}})
	overGRPC := func(text string, options ...grpc.CallOption) error {
		request := &dlqv1.ScreenRequest{Route: "orders", Messages: []*dlqv1.Message{{Body: &dlqv1.Message_Text{Text: text}}}}
		return f.conn.Invoke(t.Context(), dlqv1.MessageService_Screen_FullMethodName, request, &emptypb.Empty{}, options...)
	}
	overREST := func(body io.Reader) error {
		response, err := f.http.Post(f.url+"/v1/routes/orders/messages:screen", jsonType, body)
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, response.StatusCode)
		return response.Body.Close()
	}
	document := `{"messages": [{"text": "` + text + `"}]}`

	for name, call := range map[string]func() error{
		"gRPC":            func() error { return overGRPC(text) },
		"compressed gRPC": func() error { return overGRPC(text, grpc.UseCompressor(gzip.Name)) },
		"REST":            func() error { return overREST(strings.NewReader(document)) },
		"chunked REST":    func() error { return overREST(io.MultiReader(strings.NewReader(document))) },
	} {
		require.NoError(t, call(), name)
		require.GreaterOrEqual(t, <-charged, int64(grpcCopies*size), name)
		require.Len(t, f.only(t).request.(*dlqv1.ScreenRequest).GetMessages()[0].GetText(), size, name)
		require.Eventually(t, func() bool { return memory.LargeCalls.Used()+memory.SmallCalls.Used() == 0 }, generous, time.Millisecond, name)
	}

	err := overGRPC(strings.Repeat("x", limits.RequestBytes), grpc.UseCompressor(gzip.Name))
	require.Equal(t, codes.ResourceExhausted, status.Code(err), "a request that is too large once it is decompressed")
	require.Empty(t, f.arrived())
}
