package replicas

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// roundRobin sends each request to the next replica. Like a load balancer, it passes over one that is down.
func roundRobin(t *testing.T, replicas []*gatewaybed.Gateway) (url string) {
	var turn atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		for {
			code, answer, err := replicas[int(turn.Add(1))%len(replicas)].Try(r.Method, r.URL.Path, string(body))
			if err == nil {
				w.WriteHeader(code)
				_, _ = io.WriteString(w, answer)
			}
			if err == nil || t.Context().Err() != nil {
				return
			}
		}
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

// restConsumer extends and acks each message, and notes what it was told.
type restConsumer struct {
	t   *testing.T
	url string

	mu      sync.Mutex
	handled map[string]int
	// refused counts the deliveries whose receipt turned out to be unknown.
	refused map[string]int
}

// post repeats a call until its answer is final.
func (k *restConsumer) post(verb, body string, into any) (code int) {
	for code = http.StatusInternalServerError; code >= http.StatusInternalServerError; {
		response, err := http.Post(k.url+"/v1/routes/"+route+"/messages:"+verb, "application/json", strings.NewReader(body))
		if !assert.NoError(k.t, err) {
			return 0
		}
		code = response.StatusCode
		assert.NoError(k.t, json.NewDecoder(response.Body).Decode(into))
		assert.NoError(k.t, response.Body.Close())
	}
	return code
}

func (k *restConsumer) consumeOne() {
	var received struct {
		Deliveries []struct {
			Receipt string
			Message struct{ Text string }
		}
	}
	k.post("receive", `{"wait": "0.2s", "lease": "600s"}`, &received)
	for _, delivery := range received.Deliveries {
		receipts := fmt.Sprintf(`{"receipts": [%q]}`, delivery.Receipt)
		code := k.post("extend", receipts, new(any))
		if code == http.StatusOK {
			code = k.post("ack", receipts, new(any))
		}
		k.mu.Lock()
		k.handled[delivery.Message.Text]++
		if code != http.StatusOK && assert.Equal(k.t, http.StatusNotFound, code) {
			k.refused[delivery.Message.Text]++
		}
		k.mu.Unlock()
	}
}

// drain consumes until the broker has nothing left.
func (k *restConsumer) drain(c *cluster, workers int) {
	var done atomic.Bool
	var running sync.WaitGroup
	defer running.Wait()
	defer done.Store(true)
	for range workers {
		running.Go(func() {
			for !done.Load() {
				k.consumeOne()
			}
		})
	}
	c.awaitUnsettled(0)
}

func (s servers) consumeRoundRobin(t *testing.T, pooled bool) {
	const half, workers = 40, 4
	c := s.newReceiving(t, 3*time.Second, 8*time.Second)
	if pooled {
		c.useStore(s.postgres.StartPooler(t).URL(c.database))
	}
	replicas := c.start(3)
	k := &restConsumer{t: t, url: roundRobin(t, replicas), handled: map[string]int{}, refused: map[string]int{}}

	for i := range half {
		c.produce(strconv.Itoa(i))
	}
	k.drain(c, workers)
	require.Empty(t, k.refused)
	for i := range half {
		require.Equal(t, 1, k.handled[strconv.Itoa(i)], "calls of the handler for message %d", i)
	}

	orphan := c.leaseOne(replicas[0], "orphan")
	for i := range half {
		c.produce(strconv.Itoa(half + i))
	}
	var killing sync.WaitGroup
	killing.Go(func() {
		for busy := false; !busy && t.Context().Err() == nil; time.Sleep(time.Millisecond) {
			k.mu.Lock()
			busy = len(k.handled) > half+workers
			k.mu.Unlock()
		}
		replicas[0].Kill()
		assert.Equal(t, http.StatusNotFound, k.post("ack", fmt.Sprintf(`{"receipts": [%q]}`, orphan), new(any)))
	})
	k.drain(c, workers)
	killing.Wait()

	require.Len(t, k.handled, 2*half+1)
	require.LessOrEqual(t, len(k.refused), workers, "only the messages in hand at the kill may be refused")
	for body, calls := range k.handled {
		require.LessOrEqual(t, calls, 1+k.refused[body], "message %s came again after its ack had succeeded", body)
	}
	require.Empty(t, c.letters(replicas[1]), "a good message became a letter")
	for _, g := range replicas {
		require.NotContains(t, g.Output(), "SQLSTATE")
	}
}
