package api

import (
	"cmp"
	"context"
	"time"

	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

const (
	defaultWait  = time.Second
	defaultLease = 30 * time.Second
	maxRequestID = 256
)

// requestID returns the id of a request, from its field or its Idempotency-Key header.
func requestID(ctx context.Context, field string) (string, error) {
	for _, header := range metadata.ValueFromIncomingContext(ctx, "idempotency-key") {
		if field != "" && field != header {
			return "", problem.Field("requestId", "differs from the Idempotency-Key header")
		}
		field = header
		if len(header) > maxRequestID {
			return "", problem.Field("requestId", "from the Idempotency-Key header is over %d bytes", maxRequestID)
		}
	}
	return field, nil
}

func (s *Services) verdicts(results []intake.Result, err error) ([]*dlqv1.Verdict, error) {
	if err != nil {
		return nil, err
	}
	verdicts := make([]*dlqv1.Verdict, len(results))
	for i, result := range results {
		verdicts[i] = result.Verdict
		if result.Err != nil {
			verdicts[i] = &dlqv1.Verdict{Status: status.Convert(s.MapError(result.Err)).Proto()}
		}
	}
	return verdicts, nil
}

// routeForMessages finds a route, and reserves the memory to examine messages on it.
func (s *Services) routeForMessages(ctx context.Context, name string, messages ...*dlqv1.Message) (*catalog.Route, error) {
	route, err := s.liveRoute(name)
	if err != nil {
		return nil, err
	}
	return route, budget.ReserveDecoding(ctx, messages...)
}

func (s *Services) ReportFailure(ctx context.Context, request *dlqv1.ReportFailureRequest) (*dlqv1.ReportFailureResponse, error) {
	route, err := s.routeForMessages(ctx, request.GetRoute(), request.GetMessage())
	if err != nil {
		return nil, err
	}
	failure := &dlqv1.Failure{Message: request.GetMessage(), Error: request.GetError(), Reason: request.GetReason(), Attempt: request.Attempt}
	failure.RequestId, err = requestID(ctx, request.GetRequestId())
	if err != nil {
		return nil, err
	}
	results, err := s.Intake.Report(ctx, route, []*dlqv1.Failure{failure})
	if err != nil {
		return nil, err
	}
	return &dlqv1.ReportFailureResponse{Verdict: results[0].Verdict}, results[0].Err
}

func (s *Services) BatchReportFailures(ctx context.Context, request *dlqv1.BatchReportFailuresRequest) (*dlqv1.BatchReportFailuresResponse, error) {
	var messages []*dlqv1.Message
	for _, f := range request.GetFailures() {
		messages = append(messages, f.GetMessage())
	}
	route, err := s.routeForMessages(ctx, request.GetRoute(), messages...)
	if err != nil {
		return nil, err
	}
	results := make([]intake.Result, len(request.GetFailures()))
	var valid []*dlqv1.Failure
	for i, f := range request.GetFailures() {
		results[i].Err = problem.Validate(&dlqv1.ReportFailureRequest{
			Route: route.Name, Message: f.GetMessage(), Error: f.GetError(), Reason: f.GetReason(), Attempt: f.Attempt, RequestId: f.GetRequestId(),
		})
		if results[i].Err == nil {
			valid = append(valid, f)
		}
	}
	reported, err := s.Intake.Report(ctx, route, valid)
	for i := range results {
		if err == nil && results[i].Err == nil {
			results[i], reported = reported[0], reported[1:]
		}
	}
	verdicts, err := s.verdicts(results, err)
	return &dlqv1.BatchReportFailuresResponse{Verdicts: verdicts}, err
}

func (s *Services) Screen(ctx context.Context, request *dlqv1.ScreenRequest) (*dlqv1.ScreenResponse, error) {
	route, err := s.routeForMessages(ctx, request.GetRoute(), request.GetMessages()...)
	if err != nil {
		return nil, err
	}
	verdicts, err := s.verdicts(s.Intake.Screen(ctx, route, s.Intake.Examine(ctx, route, request.GetMessages())))
	return &dlqv1.ScreenResponse{Verdicts: verdicts}, err
}

func (s *Services) Complete(ctx context.Context, request *dlqv1.CompleteRequest) (*dlqv1.CompleteResponse, error) {
	route, err := s.routeForMessages(ctx, request.GetRoute(), request.GetMessages()...)
	if err != nil {
		return nil, err
	}
	verdicts, err := s.verdicts(s.Intake.Complete(ctx, route, s.Intake.Identify(ctx, route, request.GetMessages())))
	return &dlqv1.CompleteResponse{Verdicts: verdicts}, err
}

func (s *Services) Publish(ctx context.Context, request *dlqv1.PublishRequest) (*dlqv1.PublishResponse, error) {
	route, err := s.routeForMessages(ctx, request.GetRoute(), request.GetMessages()...)
	if err != nil {
		return nil, err
	}
	verdicts, err := s.verdicts(s.Intake.Publish(ctx, route, request.GetMessages()))
	return &dlqv1.PublishResponse{Verdicts: verdicts}, err
}

func (s *Services) Receive(ctx context.Context, request *dlqv1.ReceiveRequest) (*dlqv1.ReceiveResponse, error) {
	route, err := s.liveRoute(request.GetRoute())
	if err != nil {
		return nil, err
	}
	pool, err := s.Pools.For(route.ID)
	if err != nil {
		return nil, err
	}
	wait := defaultWait
	if request.GetWait() != nil {
		wait = request.GetWait().AsDuration()
	}
	deliveries, err := pool.Receive(ctx, max(int(request.GetMax()), 1), wait, cmp.Or(request.GetLease().AsDuration(), defaultLease))
	return &dlqv1.ReceiveResponse{Deliveries: deliveries}, err
}

func (s *Services) Ack(ctx context.Context, request *dlqv1.AckRequest) (*dlqv1.AckResponse, error) {
	route, err := s.liveRoute(request.GetRoute())
	if err != nil {
		return nil, err
	}
	verdicts, err := s.verdicts(s.Pools.Ack(ctx, route.ID, request.GetReceipts()))
	return &dlqv1.AckResponse{Verdicts: verdicts}, err
}

func (s *Services) Nack(ctx context.Context, request *dlqv1.NackRequest) (*dlqv1.NackResponse, error) {
	route, err := s.liveRoute(request.GetRoute())
	if err != nil {
		return nil, err
	}
	verdict, err := s.Pools.Nack(ctx, route.ID, request.GetReceipt(), &dlqv1.Failure{Error: request.GetError(), Reason: request.GetReason(), Attempt: request.Attempt})
	return &dlqv1.NackResponse{Verdict: verdict}, err
}

func (s *Services) Extend(ctx context.Context, request *dlqv1.ExtendRequest) (*dlqv1.ExtendResponse, error) {
	route, err := s.liveRoute(request.GetRoute())
	if err != nil {
		return nil, err
	}
	verdicts, err := s.verdicts(s.Pools.Extend(ctx, route.ID, request.GetReceipts(), request.GetLease().AsDuration()))
	return &dlqv1.ExtendResponse{Verdicts: verdicts}, err
}
