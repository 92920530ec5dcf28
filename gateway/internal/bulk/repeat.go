package bulk

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
	"github.com/dlq-gateway/dlq/gateway/internal/search"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	"github.com/dlq-gateway/dlq/internal/words"
)

// requestKey is the same for a request and its repeats, and nil without a request id. It leaves
// out the note, which a person may edit before trying again. The id is not stored, so the key
// tells nothing about the filter.
func (o Order) requestKey() []byte {
	if o.RequestID == "" || o.ValidateOnly {
		return nil
	}
	// The spaces in Protobuf's JSON differ between builds.
	var filter bytes.Buffer
	_ = json.Compact(&filter, []byte(search.DescribeFilter(o.Filter))) // It is valid JSON.
	key := hmac.New(sha256.New, []byte(o.RequestID))
	_, _ = fmt.Fprintf(key, "1 %s %q %s", o.Verb, o.Actor, filter.Bytes()) // A hash never fails to write.
	return key.Sum(nil)
}

// earlier returns what an earlier try of the same request did, which can be nothing.
func (o Order) earlier(ctx context.Context, db *store.Store, route int64) (request store.Request, err error) {
	key := o.requestKey()
	if key == nil {
		return request, nil
	}
	_, err = db.Rehearse(ctx, route, func(tx *store.Tx) error {
		request = tx.Request(key)
		return nil
	})
	return request, err
}

// checkCount refuses a selection that is not the one that the caller saw. An earlier try has
// changed some of those letters, and may still be running, so a repeat can find fewer.
func (o Order) checkCount(found int, earlier store.Request) error {
	if earlier.Entry == 0 || o.ExpectedCount == nil {
		return search.CheckCount(o.ExpectedCount, found)
	}
	if int64(found) > *o.ExpectedCount {
		return problem.New(problem.FailedPrecondition, "an earlier try changed %s, and the filter now selects %s more than it did",
			words.Count(earlier.Letters, "letter"), words.Count(int64(found)+earlier.Letters-*o.ExpectedCount, "letter"))
	}
	return nil
}
