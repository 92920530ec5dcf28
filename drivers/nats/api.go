package nats

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dlq-gateway/dlq/drivers"
)

// Server error codes that package jetstream has no name for.
const (
	codeAccountLimits      jetstream.ErrorCode = 10002
	codeNoPeers            jetstream.ErrorCode = 10005
	codeUnavailable        jetstream.ErrorCode = 10008
	codeNoStorage          jetstream.ErrorCode = 10047
	codeMaxBytesRequired   jetstream.ErrorCode = 10113
	codeAckPendingTooLarge jetstream.ErrorCode = 10121
	codeMaxBytesTooLarge   jetstream.ErrorCode = 10122
	codeNoResources        jetstream.ErrorCode = 10023
	codeSequenceNotFound   jetstream.ErrorCode = 10043
	codeDeleteFailed       jetstream.ErrorCode = 10057
	codeSubjectsOverlap    jetstream.ErrorCode = 10065
	codeStoreFailed        jetstream.ErrorCode = 10077
	codeDuplicatePending   jetstream.ErrorCode = 10158
)

func hasCode(err error, codes ...jetstream.ErrorCode) bool {
	refusal, ok := errors.AsType[*jetstream.APIError](err)
	return ok && slices.Contains(codes, refusal.ErrorCode)
}

func ignoreNotFound(err error) error {
	if errors.Is(err, drivers.ErrNotFound) {
		return nil
	}
	return err
}

// describe names the thing that an error is about, and marks a missing one.
func describe(thing string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, jetstream.ErrStreamNotFound), errors.Is(err, jetstream.ErrConsumerNotFound):
		err = drivers.ErrNotFound
	case errors.Is(err, nats.ErrNoResponders):
		err = errors.New("JetStream is not enabled or not ready")
	}
	return fmt.Errorf("%s: %w", thing, err)
}

// apiResponse is the part that all of the server's JSON answers share.
type apiResponse struct {
	Error *jetstream.APIError `json:"error"`
}

func (r *apiResponse) failure() error {
	if r.Error == nil {
		return nil
	}
	return r.Error
}

// request calls the JetStream API where package jetstream hides what is needed.
// The request must be safe to repeat.
func (s *session) request(ctx context.Context, endpoint string, body []byte, response interface{ failure() error }) error {
	reply, err := ask(ctx, s, s.apiPrefix+endpoint, func(ctx context.Context) (*nats.Msg, error) {
		reply, err := s.conn.RequestWithContext(ctx, s.apiPrefix+endpoint, body)
		if err != nil {
			return nil, err
		}
		return reply, decode(reply, &apiResponse{})
	})
	if err != nil {
		return err
	}
	return decode(reply, response)
}

func decode(reply *nats.Msg, response interface{ failure() error }) error {
	if err := json.Unmarshal(reply.Data, response); err != nil {
		return err
	}
	return response.failure()
}

func (s *session) stream(ctx context.Context, name string) (jetstream.Stream, error) {
	stream, err := ask(ctx, s, s.apiPrefix+"STREAM.INFO."+name, func(ctx context.Context) (jetstream.Stream, error) {
		return s.js.Stream(ctx, name)
	})
	return stream, describe("stream "+name, err)
}

func (s *session) streamInfo(ctx context.Context, name string) (*jetstream.StreamInfo, error) {
	stream, err := s.stream(ctx, name)
	if err != nil {
		return nil, err
	}
	return stream.CachedInfo(), nil
}

// countSubject counts a stream's messages on one subject.
func (s *session) countSubject(ctx context.Context, stream, subject string) (int64, error) {
	var response struct {
		apiResponse
		State jetstream.StreamState `json:"state"`
	}
	body, err := json.Marshal(map[string]string{"subjects_filter": subject})
	if err == nil {
		err = s.request(ctx, "STREAM.INFO."+stream, body, &response)
	}
	return int64(response.State.Subjects[subject]), describe("stream "+stream, err)
}

// streamName finds the stream that listens on a subject.
func (s *session) streamName(ctx context.Context, subject string) (string, error) {
	name, err := ask(ctx, s, s.apiPrefix+"STREAM.NAMES", func(ctx context.Context) (string, error) {
		return s.js.StreamNameBySubject(ctx, subject)
	})
	return name, describe("stream for subject "+subject, err)
}

// consumerInfo describes a consumer, whether it is a pull or a push consumer.
func (s *session) consumerInfo(ctx context.Context, c consumerName) (*jetstream.ConsumerInfo, error) {
	var response struct {
		apiResponse
		jetstream.ConsumerInfo
	}
	if err := s.request(ctx, "CONSUMER.INFO."+c.tokens(), nil, &response); err != nil {
		return nil, describe("consumer "+c.String(), err)
	}
	return &response.ConsumerInfo, nil
}

// storedMessage has its header block as the server keeps it.
type storedMessage struct {
	Subject string    `json:"subject"`
	Header  []byte    `json:"hdrs"`
	Data    []byte    `json:"data"`
	Time    time.Time `json:"time"`
}

// getMessage returns nil for a message that is gone. It asks the stream's leader:
// a direct get adds headers, and can reach a replica that lags.
func (s *session) getMessage(ctx context.Context, stream string, sequence uint64) (*storedMessage, error) {
	var response struct {
		apiResponse
		Message *storedMessage `json:"message"`
	}
	// The answer can be large, so this asks only once.
	subject := s.apiPrefix + "STREAM.MSG.GET." + stream
	reply, err := call(ctx, s, subject, func(ctx context.Context) (*nats.Msg, error) {
		return s.conn.RequestWithContext(ctx, subject, fmt.Appendf(nil, `{"seq":%d}`, sequence))
	})
	if err == nil {
		err = decode(reply, &response)
	}
	if hasCode(err, jetstream.JSErrCodeMessageNotFound) {
		return nil, nil
	}
	return response.Message, describe("stream "+stream, err)
}

// deleteMessage succeeds for a message that is already gone.
func (s *session) deleteMessage(ctx context.Context, stream string, sequence uint64) error {
	err := s.request(ctx, "STREAM.MSG.DELETE."+stream, fmt.Appendf(nil, `{"seq":%d,"no_erase":true}`, sequence), &apiResponse{})
	if hasCode(err, codeSequenceNotFound) || hasCode(err, codeDeleteFailed) {
		// These codes cover other failures too.
		release, reserveErr := s.reserve(ctx, 2*s.conn.MaxPayload())
		if reserveErr != nil {
			return reserveErr
		}
		defer release()
		if left, getErr := s.getMessage(ctx, stream, sequence); left == nil && getErr == nil {
			return nil
		}
	}
	return describe("stream "+stream, err)
}

// incarnation formats a stream's creation time so that it sorts as text.
func incarnation(created time.Time) string {
	return created.UTC().Format("20060102T150405.000000000Z")
}
