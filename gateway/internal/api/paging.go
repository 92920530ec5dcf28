package api

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"math"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/dlq-gateway/dlq/gateway/internal/problem"
)

const (
	defaultPageSize = 50
	maxPageSize     = 1000
	// pageBytes keeps a page of bodies within what gRPC clients take by default.
	pageBytes = 3 << 20
	scopeSize = 6
)

type pagedRequest interface {
	proto.Message
	GetPageSize() int32
	GetPageToken() string
}

// page is one step through a list.
type page struct {
	size int
	// after is where the page before ended, or zero at the start.
	after int64
	// scope ties a token to the other arguments of its call.
	scope []byte
}

func pageOf(request pagedRequest) (page, error) {
	rest := proto.Clone(request).ProtoReflect()
	for _, name := range []protoreflect.Name{"page_size", "page_token"} {
		rest.Clear(rest.Descriptor().Fields().ByName(name))
	}
	// Tokens are not stored, so it does no harm if this encoding changes between releases.
	data, err := proto.MarshalOptions{Deterministic: true}.MarshalAppend([]byte(rest.Descriptor().Name()), rest.Interface())
	if err != nil {
		return page{}, err
	}
	sum := sha256.Sum256(data)
	p := page{size: min(cmp.Or(int(request.GetPageSize()), defaultPageSize), maxPageSize), scope: sum[:scopeSize]}
	if request.GetPageToken() == "" {
		return p, nil
	}
	token, _ := base64.RawURLEncoding.DecodeString(request.GetPageToken())
	after, _ := binary.Varint(bytes.TrimPrefix(token, p.scope))
	p.after = after
	if after <= 0 || p.token(after) != request.GetPageToken() {
		return page{}, problem.Field("pageToken", "is not the nextPageToken of a call with these same arguments")
	}
	return p, nil
}

// token leads to the page that follows a place.
func (p page) token(after int64) string {
	return base64.RawURLEncoding.EncodeToString(binary.AppendVarint(bytes.Clone(p.scope), after))
}

// before is the bound for a list that goes from the newest down.
func (p page) before() int64 { return cmp.Or(p.after, math.MaxInt64) }

// cut takes a page out of a list that was read with one element to spare.
func cut[T any](p page, list []T, place func(T) int64) ([]T, string) {
	if len(list) <= p.size {
		return list, ""
	}
	return list[:p.size], p.token(place(list[p.size-1]))
}
