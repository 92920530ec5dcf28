package layers

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// encodingHeaders are the headers that can declare compression.
var encodingHeaders = []string{"content-encoding", "content_encoding", "contentEncoding", "compression", "rbs2-content-encoding"}

func declaresEncoding(header *dlqv1.Header) bool {
	return slices.ContainsFunc(encodingHeaders, func(name string) bool { return strings.EqualFold(name, header.GetName()) })
}

// declared returns the compressions that the message's own words allow for.
func (o *opener) declared() []Kind {
	words := o.contentType
	for _, header := range o.headers {
		if declaresEncoding(header) {
			words += " " + string(envelope.Value(header))
		}
	}
	if o.properties != nil {
		words += " " + o.properties.Properties()["content_encoding"]
	}
	words = strings.ToLower(words)
	switch {
	case strings.Contains(words, "gzip"):
		// kombu says gzip and writes zlib.
		return []Kind{Gzip, Deflate}
	case strings.Contains(words, "deflate"), strings.Contains(words, "zlib"):
		return []Kind{Deflate}
	case strings.Contains(words, "zstd"):
		return []Kind{Zstd}
	case strings.Contains(words, "snappy"):
		return []Kind{Snappy}
	}
	return nil
}

// openEncoded opens compression, or the base64 around it.
func (o *opener) openEncoded() (*Layer, error) {
	var declared []Kind
	if !o.options.skipCompression {
		declared = o.declared()
	}
	if inner, ok := decodeBase64(o.body); ok && o.wantsBase64(inner, declared) {
		return &Layer{Kind: Base64, Inner: inner, close: encodeBase64}, nil
	}
	if o.options.skipCompression {
		return nil, nil
	}
	for _, format := range formats {
		isDeclared := slices.Contains(declared, format.kind)
		if !isDeclared && !o.options.names(format.kind) || !format.fits(o.body) {
			continue
		}
		inner, err := format.expand(o.body, cmp.Or(o.options.maxBytes, MaxBytes)-o.expanded)
		switch {
		case err == nil:
			o.expanded += len(inner)
			return &Layer{Kind: format.kind, Inner: inner, close: format.compress}, nil
		case errors.Is(err, ErrTooLarge) && (isDeclared || format.magic != ""):
			return nil, err
		case format.magic != "":
			return nil, damaged(format.kind)
		}
	}
	// A client can expand a body and leave its header, so text is taken as it is.
	if len(declared) > 0 && !utf8.Valid(o.body) {
		return nil, damaged(declared[0])
	}
	return nil, nil
}

func damaged(kind Kind) error { return fmt.Errorf("not valid %s: it is damaged or cut short", kind) }

// wantsBase64 decides on a body that is valid base64, as many plain words are.
func (o *opener) wantsBase64(inner []byte, declared []Kind) bool {
	if o.options.names(Base64) || len(declared) > 0 && !utf8.Valid(inner) {
		return true
	}
	for _, format := range formats {
		if format.magic != "" && o.options.names(format.kind) && format.fits(inner) {
			return true
		}
	}
	return bytes.HasPrefix(inner, []byte("{")) && kombuCarrier.isMarked(inner) && findKombu(parseObject(inner)) != nil
}

// Expand undoes base64 and compression that nothing declares, as in a field of a payload.
// It returns other data as it is. Its error says that compressed data is damaged, or
// expands to more than limit bytes.
func Expand(data []byte, limit int) ([]byte, error) {
	if decoded, ok := decodeBase64(data); ok {
		data = decoded
	}
	for _, format := range formats {
		// Two bytes of magic can be chance, so gzip must also name its one method.
		if format.magic != "" && format.fits(data) && (format.kind != Gzip || data[2] == 8) {
			return format.expand(data, limit)
		}
	}
	// A zlib header is too short to be sure of.
	if bytes.HasPrefix(data, []byte{0x78}) {
		if inner, err := expandZlib(data, limit); err == nil || errors.Is(err, ErrTooLarge) {
			return inner, err
		}
	}
	return data, nil
}

// decodeBase64 accepts only text that would encode back to the same.
func decodeBase64(text []byte) ([]byte, bool) {
	if len(text) == 0 || len(text)%4 != 0 || text[0] == '[' || text[0] == '{' || bytes.ContainsAny(text, "\r\n") {
		return nil, false
	}
	decoded, err := base64.StdEncoding.Strict().AppendDecode(nil, text)
	return decoded, err == nil
}

func encodeBase64(data []byte) ([]byte, error) {
	return base64.StdEncoding.AppendEncode(nil, data), nil
}
