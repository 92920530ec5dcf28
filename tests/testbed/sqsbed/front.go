package sqsbed

import (
	"bytes"
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"
	"sync"
	"sync/atomic"
)

// Call is one request to SQS.
type Call struct {
	// Action is a name such as "SendMessageBatch".
	Action string
	Body   []byte
	// Forward passes the request to the emulator and returns its answer.
	Forward func() (status int, body []byte)
}

// Intercept has answer stand in for the emulator until restore is called, to
// make the faults that the emulator cannot.
func (b *Bed) Intercept(answer func(Call) (status int, body []byte)) (restore func()) {
	b.front.intercept.Store(&answer)
	return func() { b.front.intercept.Store(nil) }
}

// front stands before moto and adds DeadLetterQueueSourceArn, which moto never sets.
type front struct {
	moto      *httputil.ReverseProxy
	intercept atomic.Pointer[func(Call) (int, []byte)]
	// firstSeen maps a message id to the queue that it was first received from.
	firstSeen sync.Map
}

func newFront(moto *url.URL) *front {
	proxy := httputil.NewSingleHostReverseProxy(moto)
	proxy.Transport = &http.Transport{DisableKeepAlives: true}
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	return &front{moto: proxy}
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	call := Call{Action: strings.TrimPrefix(r.Header.Get("X-Amz-Target"), "AmazonSQS."), Body: request}
	call.Forward = func() (int, []byte) {
		answer := httptest.NewRecorder()
		r.Body = io.NopCloser(bytes.NewReader(request))
		f.moto.ServeHTTP(answer, r)
		if call.Action == "ReceiveMessage" && answer.Code == http.StatusOK {
			return answer.Code, f.addSources(request, answer.Body.Bytes())
		}
		return answer.Code, answer.Body.Bytes()
	}
	answer := func(c Call) (int, []byte) { return c.Forward() }
	if intercept := f.intercept.Load(); intercept != nil {
		answer = *intercept
	}
	status, body := answer(call)
	w.Header().Set("Content-Type", "application/x-amz-json-1.0")
	w.WriteHeader(status)
	_, _ = w.Write(body)
}

func (f *front) addSources(request, answer []byte) []byte {
	var asked struct{ QueueURL string }
	var received struct{ Messages []map[string]any }
	if json.Unmarshal(request, &asked) != nil || json.Unmarshal(answer, &received) != nil {
		return answer
	}
	queue := path.Base(asked.QueueURL)
	for _, message := range received.Messages {
		source, _ := f.firstSeen.LoadOrStore(message["MessageId"], queue)
		if attributes, ok := message["Attributes"].(map[string]any); ok && source != queue {
			attributes["DeadLetterQueueSourceArn"] = arnPrefix + source.(string)
		}
	}
	rewritten, _ := json.Marshal(received) // it was JSON a moment ago
	return rewritten
}
