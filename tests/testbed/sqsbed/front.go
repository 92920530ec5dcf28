package sqsbed

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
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
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// Call is one request to SQS.
type Call struct {
	// Action is a name such as "SendMessageBatch". Some other services use Path instead.
	Action, Path string
	// Signature is the Authorization header, which names the access key.
	Signature string
	Body      []byte
	// Forward passes the request to the emulator and returns its answer.
	Forward func() (status int, body []byte)
}

// Intercept has answer stand in for the emulator until restore is called, to
// make the faults that the emulator cannot.
func (b *Bed) Intercept(answer func(Call) (status int, body []byte)) (restore func()) {
	b.front.intercept.Store(&answer)
	return func() { b.front.intercept.Store(nil) }
}

// front stands before the server. It adds DeadLetterQueueSourceArn, which moto never sets.
type front struct {
	upstream    *httputil.ReverseProxy
	addsSources bool
	intercept   atomic.Pointer[func(Call) (int, []byte)]
	// firstSeen maps a message id to the queue that it was first received from.
	firstSeen sync.Map
}

func newFront(server *url.URL) *front {
	return &front{addsSources: true, upstream: &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(server) },
		Transport: &http.Transport{DisableKeepAlives: true}, ErrorLog: log.New(io.Discard, "", 0),
	}}
}

// signAs has every request signed again. The driver then needs no real credentials,
// and its link can be cut like an emulator's.
func (f *front) signAs(config aws.Config) { f.upstream.Transport = signer{config} }

type signer struct{ config aws.Config }

func (s signer) RoundTrip(request *http.Request) (*http.Response, error) {
	keys, err := s.config.Credentials.Retrieve(request.Context())
	if err != nil {
		return nil, err
	}
	var body []byte
	if request.Body != nil {
		body, err = io.ReadAll(request.Body)
		if err != nil {
			return nil, err
		}
	}
	request = request.Clone(request.Context())
	request.Body = io.NopCloser(bytes.NewReader(body))
	request.Header.Del("Authorization")
	digest := fmt.Sprintf("%x", sha256.Sum256(body))
	if err := v4.NewSigner().SignHTTP(request.Context(), keys, request, digest, "sqs", s.config.Region, time.Now()); err != nil {
		return nil, err
	}
	return http.DefaultTransport.RoundTrip(request)
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	call := Call{Action: strings.TrimPrefix(r.Header.Get("X-Amz-Target"), "AmazonSQS."), Path: r.URL.Path, Signature: r.Header.Get("Authorization"), Body: request}
	call.Forward = func() (int, []byte) {
		answer := httptest.NewRecorder()
		r.Body = io.NopCloser(bytes.NewReader(request))
		f.upstream.ServeHTTP(answer, r)
		if f.addsSources && call.Action == "ReceiveMessage" && answer.Code == http.StatusOK {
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
		if attributes, ok := message["Attributes"].(map[string]any); ok && source != queue && attributes["DeadLetterQueueSourceArn"] == nil {
			attributes["DeadLetterQueueSourceArn"] = ARNPrefix + source.(string)
		}
	}
	rewritten, _ := json.Marshal(received) // it was JSON a moment ago
	return rewritten
}
