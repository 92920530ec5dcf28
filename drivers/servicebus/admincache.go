package servicebus

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/dlq-gateway/dlq/internal/timing"
)

const (
	// answerTTL is the greatest age of an answer that is used again.
	answerTTL = time.Minute
	// maxAnswerBytes bounds one answer, and also all cached answers together.
	maxAnswerBytes = 16 << 20
)

// adminCache saves credits on the administration API. It asks the namespace while
// there are credits to spare. Otherwise it repeats a recent answer. It also repeats
// a recent refusal, so that a credential without the Manage right costs no calls.
type adminCache struct {
	next    http.RoundTripper
	credits *credits

	mu      sync.Mutex
	answers map[string]adminAnswer
	bytes   int
}

type adminAnswer struct {
	status int
	body   []byte
	readAt time.Time
}

func (c *adminCache) RoundTrip(request *http.Request) (*http.Response, error) {
	answer, err := c.answer(request)
	if err != nil {
		return nil, err
	}
	return &http.Response{
		StatusCode: answer.status, Status: http.StatusText(answer.status), Header: http.Header{},
		Body: io.NopCloser(bytes.NewReader(answer.body)), Request: request,
	}, nil
}

func (c *adminCache) answer(request *http.Request) (adminAnswer, error) {
	key := request.URL.RequestURI()
	recent, found := c.load(key)
	if found && isDenial(recent.status) {
		return recent, nil
	}
	if c.credits.limitsSettings() && !c.credits.settingsReads.Allow() {
		if !found {
			c.awaitTurn(request.Context())
			recent, found = c.load(key)
		}
		if found {
			return recent, nil
		}
	}
	fresh, err := c.ask(request)
	throttled := fresh.status == http.StatusTooManyRequests || fresh.status == http.StatusServiceUnavailable
	if throttled && found {
		return recent, nil
	}
	if fresh.status == http.StatusOK || isDenial(fresh.status) {
		c.store(key, fresh)
	}
	return fresh, err
}

func isDenial(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden
}

// awaitTurn waits for credits, but for at most half of the caller's time. Going
// without settings would be worse than going over the limit.
func (c *adminCache) awaitTurn(ctx context.Context) {
	longest := httpTimeout / 2
	if deadline, ok := ctx.Deadline(); ok {
		longest = min(longest, time.Until(deadline)/2)
	}
	turn := c.credits.settingsReads.Reserve()
	wait := turn.Delay()
	if wait > longest {
		turn.Cancel()
		wait = rand.N(max(longest, 1)) // This spreads out the calls that go over.
	}
	timing.Sleep(ctx, wait) // The request fails if the context has ended.
}

func (c *adminCache) ask(request *http.Request) (adminAnswer, error) {
	response, err := c.next.RoundTrip(request)
	if err != nil {
		return adminAnswer{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	if err != nil {
		return adminAnswer{}, err
	}
	if len(body) > maxAnswerBytes {
		return adminAnswer{}, errors.New("the administration API's answer is over 16 MiB")
	}
	return adminAnswer{status: response.StatusCode, body: body, readAt: time.Now()}, nil
}

func (c *adminCache) load(key string) (adminAnswer, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	answer, found := c.answers[key]
	return answer, found && time.Since(answer.readAt) < answerTTL
}

func (c *adminCache) store(key string, answer adminAnswer) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.bytes += len(answer.body) - len(c.answers[key].body)
	if c.answers == nil || c.bytes > maxAnswerBytes {
		c.answers, c.bytes = map[string]adminAnswer{}, len(answer.body)
	}
	c.answers[key] = answer
}
