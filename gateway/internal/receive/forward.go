package receive

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/gateway/internal/intake"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/relay"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// maxErrorPart bounds what is forwarded of each part of an error. It is far above what is
// stored, because rules and redaction must see the text before its last cut.
const maxErrorPart = 256 << 10

var errHolderGone = problem.New(problem.NotFound,
	"unknown receipt: the gateway that issued it has stopped; unless the message was settled, it will be delivered again")

// forwarded is a request as it travels. Replicas of two versions can meet, so fields are only added.
type forwarded struct {
	Verb     verb
	Route    int64
	Receipts []string
	Failure  []byte
	Period   time.Duration
}

// answered has an encoded Verdict for each receipt. If the whole call failed, it has one, with the status.
type answered struct {
	Verdicts [][]byte
	Failed   bool
}

// forward has another replica serve a request.
func (p *Pools) forward(ctx context.Context, holder relay.Key, r request) ([]intake.Result, error) {
	if e := r.failure.GetError(); e != nil {
		e.Type, e.Message, e.Stack = envelope.Text(e.GetType(), maxErrorPart), envelope.Text(e.GetMessage(), maxErrorPart), envelope.Text(e.GetStack(), maxErrorPart)
	}
	failure, err := proto.Marshal(r.failure)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(forwarded{Verb: r.verb, Route: r.route, Receipts: r.receipts, Failure: failure, Period: r.period})
	if err != nil {
		return nil, err
	}
	body, err = p.relay.Call(ctx, holder, body)
	if errors.Is(err, relay.ErrGone) {
		return nil, errHolderGone
	} else if err != nil {
		return nil, err
	}
	var answer answered
	if err := json.Unmarshal(body, &answer); err != nil {
		return nil, err
	}
	results := make([]intake.Result, len(answer.Verdicts))
	for i, encoded := range answer.Verdicts {
		verdict := &dlqv1.Verdict{}
		if err := proto.Unmarshal(encoded, verdict); err != nil {
			return nil, err
		}
		results[i].Verdict = verdict
		if verdict.GetStatus() != nil {
			results[i] = intake.Result{Err: problem.FromStatus(status.FromProto(verdict.GetStatus()))}
		}
	}
	if answer.Failed {
		return nil, results[0].Err
	}
	return results, nil
}

// Answer serves a request that another replica forwarded. That replica has checked the caller's access.
func (p *Pools) Answer(ctx context.Context, body []byte) ([]byte, error) {
	var asked forwarded
	if err := json.Unmarshal(body, &asked); err != nil {
		return nil, err
	}
	r := request{verb: asked.Verb, route: asked.Route, receipts: asked.Receipts, failure: &dlqv1.Failure{}, period: asked.Period}
	if err := proto.Unmarshal(asked.Failure, r.failure); err != nil {
		return nil, err
	}
	results, err := p.serve(ctx, r)
	answer := answered{Failed: err != nil}
	if err != nil {
		results = []intake.Result{{Err: err}}
	}
	for _, result := range results {
		if result.Err != nil {
			result.Verdict = &dlqv1.Verdict{Status: problem.Status(result.Err, p.log).Proto()}
		}
		encoded, err := proto.Marshal(result.Verdict)
		if err != nil {
			return nil, err
		}
		answer.Verdicts = append(answer.Verdicts, encoded)
	}
	return json.Marshal(answer)
}

// ExpectsCalls says whether any receipt is out.
func (p *Pools) ExpectsCalls() bool { return p.leases.Load() > 0 }
