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

	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/internal/limits"
)

// readBody reads a body within the limits on its size, its speed and the process's memory.
func (s *Server) readBody(w http.ResponseWriter, r *http.Request, memory *budget.Call) ([]byte, error) {
	if r.ContentLength == 0 {
		return nil, nil
	}
	if r.ContentLength > limits.RequestBytes {
		return nil, withHTTPStatus(http.StatusRequestEntityTooLarge, errTooLarge)
	}
	connection := http.NewResponseController(w)
	reader := deadlineReader{r.Body, connection, s.timeouts.stall, time.Now().Add(s.timeouts.upload)}
	body, err := readReserved(r.Context(), memory, reader, r.ContentLength, restCopies)
	switch {
	case errors.Is(err, budget.ErrBusy):
		// A client that is still sending would see a broken connection, and not the answer.
		_, _ = io.Copy(io.Discard, io.LimitReader(reader, limits.RequestBytes))
		return nil, err
	case errors.Is(err, errTooLarge):
		return nil, withHTTPStatus(http.StatusRequestEntityTooLarge, err)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, withHTTPStatus(http.StatusRequestTimeout, status.Error(codes.DeadlineExceeded, "body: arrived too slowly"))
	case err != nil:
		return nil, problem.Field("body", "did not arrive whole")
	}
	// A deadline left in place would cancel a call that runs long.
	return body, connection.SetReadDeadline(time.Time{})
}

// deadlineReader fails when no byte comes for stall, and in any case at end.
type deadlineReader struct {
	body       io.Reader
	connection *http.ResponseController
	stall      time.Duration
	end        time.Time
}

func (r deadlineReader) Read(p []byte) (int, error) {
	if err := r.connection.SetReadDeadline(time.Now().Add(min(r.stall, time.Until(r.end)))); err != nil {
		return 0, err
	}
	return r.body.Read(p)
}

// deadlineWriter fails when the client takes longer than stall over one chunk.
// Unlike http.Server's WriteTimeout, it does not count the time the call ran.
type deadlineWriter struct {
	http.ResponseWriter
	stall time.Duration
}

const chunkBytes = 64 << 10

func (w deadlineWriter) Write(p []byte) (int, error) {
	written := 0
	for chunk := range slices.Chunk(p, chunkBytes) {
		if err := http.NewResponseController(w).SetWriteDeadline(time.Now().Add(w.stall)); err != nil {
			return written, err
		}
		n, err := w.ResponseWriter.Write(chunk)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// Unwrap lets an http.ResponseController reach the connection.
func (w deadlineWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
