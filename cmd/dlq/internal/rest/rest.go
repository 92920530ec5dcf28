// Package rest lets the generated gRPC clients call the gateway's REST API. It
// takes each method's verb and path from the method's own HTTP annotation.
package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"google.golang.org/genproto/googleapis/api/httpbody"
	_ "google.golang.org/genproto/googleapis/rpc/errdetails" // Errors carry these types.
	statuspb "google.golang.org/genproto/googleapis/rpc/status"
	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
)

// Conn is a grpc.ClientConnInterface. A call fails with the gateway's status, or
// with a NoAnswerError.
type Conn struct {
	// Server is the base URL.
	Server *url.URL
	Token  string
	Client *http.Client
}

// NoAnswerError says that no gateway answered. The call may still have had its effect.
type NoAnswerError struct {
	Server string
	Cause  error
}

func (e *NoAnswerError) Error() string {
	return fmt.Sprintf("no answer from a gateway at %s: %v", e.Server, e.Cause)
}

func (e *NoAnswerError) Unwrap() error { return e.Cause }

// lenient lets this command talk to a newer gateway.
var lenient = protojson.UnmarshalOptions{DiscardUnknown: true}

// Invoke makes one call.
func (c *Conn) Invoke(ctx context.Context, method string, args, reply any, _ ...grpc.CallOption) error {
	call, err := bind(method, args.(proto.Message))
	if err != nil {
		return err
	}
	header, body, err := c.send(ctx, call.verb, call.target, call.body)
	if err != nil {
		return err
	}
	if raw, ok := reply.(*httpbody.HttpBody); ok {
		raw.ContentType, raw.Data = header.Get("Content-Type"), body
		return nil
	}
	if lenient.Unmarshal(body, reply.(proto.Message)) != nil {
		return c.noAnswer(errors.New("the response is not the API's JSON"))
	}
	return nil
}

// JSON makes a call that is not part of the API. request can be nil.
func (c *Conn) JSON(ctx context.Context, verb, path string, request, reply any) (err error) {
	var content []byte
	if request != nil {
		content, err = json.Marshal(request)
		if err != nil {
			return err
		}
	}
	_, body, err := c.send(ctx, verb, path, content)
	if err == nil && json.Unmarshal(body, reply) != nil {
		return c.noAnswer(errors.New("the response is not JSON"))
	}
	return err
}

// send returns the headers and the body of a successful answer.
func (c *Conn) send(ctx context.Context, verb, path string, content []byte) (http.Header, []byte, error) {
	target := strings.TrimRight(c.Server.String(), "/") + path
	request, err := http.NewRequestWithContext(ctx, verb, target, bytes.NewReader(content))
	if err != nil {
		return nil, nil, c.noAnswer(err)
	}
	if content != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	headers, _ := metadata.FromOutgoingContext(ctx)
	for name, values := range headers {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := c.Client.Do(request)
	if err != nil {
		return nil, nil, c.noAnswer(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, nil, c.noAnswer(err)
	}
	if response.StatusCode != http.StatusOK {
		var refusal statuspb.Status
		if lenient.Unmarshal(body, &refusal) != nil || refusal.GetCode() == 0 {
			return nil, nil, c.noAnswer(fmt.Errorf("HTTP %d: %.120q", response.StatusCode, bytes.TrimSpace(body)))
		}
		return nil, nil, status.ErrorProto(&refusal)
	}
	return response.Header, body, nil
}

// NewStream fails: the API has no streams.
func (c *Conn) NewStream(context.Context, *grpc.StreamDesc, string, ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, errors.ErrUnsupported
}

func (c *Conn) noAnswer(cause error) error {
	// The URL of a call can hold a filter's text.
	if withURL, ok := errors.AsType[*url.Error](cause); ok {
		cause = withURL.Err
	}
	return &NoAnswerError{Server: c.Server.Redacted(), Cause: cause}
}
