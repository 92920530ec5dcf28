package layers

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"sync"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// format is one way to compress. A kind can have several.
type format struct {
	kind Kind
	// magic starts every body of the format. Without it, only expanding a body tells.
	magic    string
	expand   func(body []byte, limit int) ([]byte, error)
	compress func(inner []byte) ([]byte, error)
}

const xerialMagic = "\x82SNAPPY\x00"

var formats = []format{
	{Gzip, "\x1f\x8b", expandGzip, compressWith(gzip.NewWriter)},
	{Zstd, "\x28\xb5\x2f\xfd", expandZstd, compressZstd},
	{Snappy, "\xff\x06\x00\x00sNaPpY", expandSnappyStream, compressWith(snappy.NewBufferedWriter)},
	{Snappy, xerialMagic, expandXerial, compressXerial},
	{Deflate, "", expandZlib, compressWith(zlib.NewWriter)},
	{Snappy, "", expandSnappyBlock, func(inner []byte) ([]byte, error) { return snappy.Encode(nil, inner), nil }},
	{Deflate, "", expandRawDeflate, compressWith(newRawDeflateWriter)},
}

var errDamaged = errors.New("damaged")

func (f format) fits(body []byte) bool {
	return len(body) > len(f.magic) && string(body[:len(f.magic)]) == f.magic
}

func readAtMost(reader io.Reader, limit int) ([]byte, error) {
	var inner bytes.Buffer
	_, err := inner.ReadFrom(io.LimitReader(reader, int64(limit)+1))
	if inner.Len() > limit {
		return nil, ErrTooLarge
	}
	return inner.Bytes(), err
}

func compressWith[W io.WriteCloser](newWriter func(io.Writer) W) func([]byte) ([]byte, error) {
	return func(inner []byte) ([]byte, error) {
		var body bytes.Buffer
		writer := newWriter(&body)
		_, err := writer.Write(inner)
		err = errors.Join(err, writer.Close())
		return body.Bytes(), err
	}
}

// gzipReaders saves the 40 KB that each new reader allocates.
var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

func expandGzip(body []byte, limit int) ([]byte, error) {
	// A whole stream ends with its size, which shows most bombs at no cost. The last bytes
	// of a cut stream mean nothing, so believe only a size that deflate can reach.
	const maxRatio = 1032
	if len(body) >= 4 {
		size := int64(binary.LittleEndian.Uint32(body[len(body)-4:]))
		if size > int64(limit) && size <= maxRatio*int64(len(body)) && size > maxRatio/4*int64(len(body)) {
			return nil, ErrTooLarge
		}
	}
	reader := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(reader)
	if err := reader.Reset(bytes.NewReader(body)); err != nil {
		return nil, err
	}
	return readAtMost(reader, limit)
}

func expandZlib(body []byte, limit int) ([]byte, error) {
	reader, err := zlib.NewReader(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	return readAtMost(reader, limit)
}

func expandRawDeflate(body []byte, limit int) ([]byte, error) {
	source := bytes.NewReader(body)
	inner, err := readAtMost(flate.NewReader(source), limit)
	// With no checksum, the start of other data can pass for a whole stream.
	if err == nil && source.Len() > 0 {
		return nil, errDamaged
	}
	return inner, err
}

func newRawDeflateWriter(to io.Writer) *flate.Writer {
	writer, _ := flate.NewWriter(to, flate.DefaultCompression) // only a bad level fails
	return writer
}

var (
	zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) { return zstd.NewReader(nil, zstd.WithDecoderMaxMemory(MaxBytes)) })
	zstdEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
		return zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
	})
)

func expandZstd(body []byte, limit int) ([]byte, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	var header zstd.Header
	if header.Decode(body) == nil && header.FrameContentSize > uint64(limit) {
		return nil, ErrTooLarge
	}
	inner, err := decoder.DecodeAll(body, []byte{})
	if len(inner) > limit || errors.Is(err, zstd.ErrDecoderSizeExceeded) || errors.Is(err, zstd.ErrWindowSizeExceeded) {
		return nil, ErrTooLarge
	}
	return inner, err
}

func compressZstd(inner []byte) ([]byte, error) {
	encoder, err := zstdEncoder()
	if err != nil {
		return nil, err
	}
	return encoder.EncodeAll(inner, nil), nil
}

func expandSnappyStream(body []byte, limit int) ([]byte, error) {
	return readAtMost(snappy.NewReader(bytes.NewReader(body)), limit)
}

func expandSnappyBlock(body []byte, limit int) ([]byte, error) {
	// A block starts with its size. Snappy cannot reach this ratio.
	const maxRatio = 32
	size, err := snappy.DecodedLen(body)
	if err != nil || size > maxRatio*len(body) {
		return nil, errDamaged
	}
	if size > limit {
		return nil, ErrTooLarge
	}
	return snappy.Decode(make([]byte, size), body)
}

// xerialHeader starts the framing of Java's SnappyOutputStream. Each block follows its length.
const xerialHeader = xerialMagic + "\x00\x00\x00\x01\x00\x00\x00\x01"

func expandXerial(body []byte, limit int) ([]byte, error) {
	if len(body) < len(xerialHeader) {
		return nil, errDamaged
	}
	inner := []byte{}
	for rest := body[len(xerialHeader):]; len(rest) > 0; {
		if len(rest) < 4 || int64(binary.BigEndian.Uint32(rest)) > int64(len(rest)-4) {
			return nil, errDamaged
		}
		end := 4 + int(binary.BigEndian.Uint32(rest))
		block, err := expandSnappyBlock(rest[4:end], limit-len(inner))
		if err != nil {
			return nil, err
		}
		inner, rest = append(inner, block...), rest[end:]
	}
	return inner, nil
}

func compressXerial(inner []byte) ([]byte, error) {
	block := snappy.Encode(nil, inner)
	return append(binary.BigEndian.AppendUint32([]byte(xerialHeader), uint32(len(block))), block...), nil
}
