package transport

import (
	"errors"
	"io"
	"net/http"
	"os"
	"slices"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/internal/limits"
)

// readBody reads a body within the limits on its size and speed.
func (s *Server) readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	tooLarge := func() error {
		return withHTTPStatus(http.StatusRequestEntityTooLarge,
			status.Errorf(codes.ResourceExhausted, "body: is larger than the limit of %d MiB", limits.RequestBytes>>20))
	}
	if r.ContentLength == 0 {
		return nil, nil
	}
	if r.ContentLength > limits.RequestBytes {
		return nil, tooLarge()
	}
	connection := http.NewResponseController(w)
	reader := impatientReader{r.Body, connection, s.patience.stall, time.Now().Add(s.patience.upload)}
	body, err := io.ReadAll(io.LimitReader(reader, limits.RequestBytes+1))
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, withHTTPStatus(http.StatusRequestTimeout, status.Error(codes.DeadlineExceeded, "body: arrived too slowly"))
	case err != nil:
		return nil, problem.Field("body", "did not arrive whole")
	case len(body) > limits.RequestBytes:
		return nil, tooLarge()
	}
	// A deadline left in place would cancel a call that runs long.
	return body, connection.SetReadDeadline(time.Time{})
}

// impatientReader fails when no byte comes for stall, and in any case at end.
type impatientReader struct {
	body       io.Reader
	connection *http.ResponseController
	stall      time.Duration
	end        time.Time
}

func (r impatientReader) Read(p []byte) (int, error) {
	if err := r.connection.SetReadDeadline(time.Now().Add(min(r.stall, time.Until(r.end)))); err != nil {
		return 0, err
	}
	return r.body.Read(p)
}

// impatientWriter fails when the client takes longer than stall over one chunk.
// Unlike http.Server's WriteTimeout, it does not count the time the call ran.
type impatientWriter struct {
	http.ResponseWriter
	stall time.Duration
}

const chunkBytes = 64 << 10

func (w impatientWriter) Write(p []byte) (int, error) {
	written := 0
	for chunk := range slices.Chunk(p, chunkBytes) {
		if err := http.NewResponseController(w).SetWriteDeadline(time.Now().Add(w.stall)); err != nil {
			return written, err
		}
		n, err := w.ResponseWriter.Write(chunk)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}

// Unwrap lets an http.ResponseController reach the connection.
func (w impatientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
