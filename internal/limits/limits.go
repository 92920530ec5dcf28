// Package limits states how much the gateway's API accepts and how long it
// waits for a client. Clients size their own buffers from the same numbers.
package limits

import "time"

// Sizes.
const (
	// MessageBytes is the payload size that fits a request in any encoding.
	MessageBytes = 16 << 20
	// RequestBytes bounds a gRPC request and an HTTP body. JSON can spend six
	// bytes on one, as in \u0000, and the rest of the request needs room too.
	RequestBytes = 6*MessageBytes + 4<<20
	// ResponseBytes is what a client should be ready to receive. It is far above
	// RequestBytes because capture keeps whatever a broker held.
	ResponseBytes = 1 << 30
	// HeaderBytes bounds the HTTP request line with its headers, and gRPC metadata.
	HeaderBytes = 256 << 10
	// Nesting bounds the depth of objects and arrays in a JSON request. A payload
	// travels as a string, so its own depth does not count.
	Nesting = 100
	// RequestItems bounds the list items of one request, which cost far more
	// memory than the few bytes that encode them.
	RequestItems = 1_000_000
	// CallsPerConnection bounds the calls under way on one HTTP/2 connection.
	// Further calls wait their turn.
	CallsPerConnection = 1000
)

// Slow clients. None of these bounds the time a call takes to run: a long poll
// lasts a minute, and a change to a million letters can last several.
const (
	// HeaderTimeout bounds the handshake and the arrival of HTTP headers.
	HeaderTimeout = 10 * time.Second
	// StallTimeout is how long an HTTP body may stand still, in either direction.
	StallTimeout = 30 * time.Second
	// UploadTimeout bounds the arrival of one whole request.
	UploadTimeout = 5 * time.Minute
	// IdleTimeout is the silence after which an HTTP connection is closed and a
	// gRPC connection is pinged.
	IdleTimeout = 2 * time.Minute
)
