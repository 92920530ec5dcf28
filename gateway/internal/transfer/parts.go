package transfer

import (
	"context"

	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/gateway/internal/catalog"
	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/internal/limits"
	"github.com/dlq-gateway/dlq/policy/identity"
)

// AddPart takes one piece of a body that is too large for one request. With the last
// piece it puts the whole body into the letter, and says that it is ready to import.
func AddPart(ctx context.Context, db *store.Store, route *catalog.Route, letter *dlqv1.Letter, part *dlqv1.PayloadPart) (whole bool, err error) {
	c, err := parseCustody(letter)
	if err != nil {
		return false, problem.Field("letters[0]", "%v", err)
	}
	size, digest := letter.GetPayloadSize(), identity.Digest(c.Digest)
	switch {
	case letter.GetMessage() == nil || envelope.Body(letter.GetMessage()) != nil:
		return false, problem.Field("letters[0].message", "must be there, without its body, when the request has a part")
	case size < 1 || size > limits.ResponseBytes || part.GetOffset() > size-int64(len(part.GetData())):
		return false, problem.Field("part", "does not lie within the letter's payloadSize")
	}
	if err := checkKeepsPayloads(route, letter.GetId()); err != nil {
		return false, err
	}
	if part.GetOffset()+int64(len(part.GetData())) < size {
		if err := db.Room(); err != nil {
			return false, err
		}
		return false, db.Write(ctx, route.ID, func(tx *store.Tx) error {
			tx.SavePart(digest, part.GetOffset(), part.GetData())
			return nil
		})
	}
	if err := budget.ReserveBodies(ctx, size); err != nil {
		return false, err
	}
	start, err := db.ReadParts(ctx, route.ID, digest)
	if err != nil {
		return false, err
	}
	if int64(len(start)) < part.GetOffset() {
		return false, problem.New(problem.FailedPrecondition, "the part at offset %d is missing; send every part again, in order", len(start))
	}
	envelope.SetRawBody(letter.GetMessage(), append(start[:part.GetOffset()], part.GetData()...))
	return true, db.WriteEvenIfFull(ctx, route.ID, func(tx *store.Tx) error {
		tx.DropParts(digest)
		return nil
	})
}
