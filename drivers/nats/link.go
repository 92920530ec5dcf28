package nats

import (
	"errors"
	"sync"

	"github.com/nats-io/nats.go/jetstream"
)

// The server returns an original in base64, a third larger than the message. If that
// answer passes max_payload on its way from another domain, the servers drop their
// leaf-node link. No request tells a message's size first. So an original that goes
// unanswered is asked for once more, alone, and is then left in its stream.
const maxUnanswered = 2

// encodedSize bounds the answer that carries a message of this size.
func encodedSize(size int64) int64 { return size*4/3 + deliveryOverhead }

// mayBreakLink says whether a stream's largest message would not fit the link to its domain.
func (s *session) mayBreakLink(stream *jetstream.StreamInfo) bool {
	return s.remote && encodedSize(int64(s.maxBytes(stream))) > s.conn.MaxPayload()
}

// unanswered counts the requests for originals that may have broken a link.
type unanswered struct {
	mu     sync.Mutex
	counts map[streamPosition]int
}

type streamPosition struct {
	stream   string
	sequence uint64
}

func (u *unanswered) count(a *advisory) int {
	if a == nil {
		return 0
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.counts[streamPosition{a.Stream, a.Sequence}]
}

// note takes the result of one request.
func (u *unanswered) note(a *advisory, err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	switch key := (streamPosition{a.Stream, a.Sequence}); {
	case err == nil:
		delete(u.counts, key)
	case errors.Is(err, errNoAnswer):
		if u.counts == nil {
			u.counts = map[streamPosition]int{}
		}
		u.counts[key]++
	}
}
