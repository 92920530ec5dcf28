package transport

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"

	"github.com/dlq-gateway/dlq/gateway/internal/budget"
	"github.com/dlq-gateway/dlq/internal/limits"
)

// A request is in memory this many times while it is read, decoded and examined.
// REST adds its JSON, and the copies on either side of the pipe.
const grpcCopies, restCopies = 4, 6

// unknownSize stands for the size of a request that does not declare one.
const unknownSize = -1

var errTooLarge = status.Errorf(codes.ResourceExhausted, "body: is larger than the limit of %d MiB", limits.RequestBytes>>20)

// readReserved reads a request, and reserves its memory before each part arrives.
func readReserved(ctx context.Context, call *budget.Call, from io.Reader, size, copies int64) ([]byte, error) {
	steps := []int64{size}
	if size == unknownSize {
		steps = []int64{16 << 10, 256 << 10, 1 << 20, 4 << 20, limits.MessageBytes + 1<<20, limits.RequestBytes}
	}
	var body bytes.Buffer
	for _, step := range steps {
		if err := call.ReserveRequest(ctx, step*copies); err != nil {
			return nil, err
		}
		if size != unknownSize {
			body.Grow(int(size) + bytes.MinRead)
		}
		// One byte past the step shows whether there is more.
		if _, err := body.ReadFrom(io.LimitReader(from, step+1-int64(body.Len()))); err != nil {
			return nil, err
		}
		if int64(body.Len()) <= step {
			return body.Bytes(), nil
		}
	}
	return nil, errTooLarge
}

// framedStream is the part of gRPC's server stream that gives a request's size before
// its bytes. gRPC's own reader has no such step: it takes in the whole request first.
type framedStream interface {
	ReadMessageHeader(header []byte) error
	Read(n int) (mem.BufferSlice, error)
	RecvCompress() string
}

// receiveReserved reads the request of a public gRPC call within the budget.
func receiveReserved(ctx context.Context, call *budget.Call, in *incoming, receive func(any) error) error {
	stream, ok := grpc.ServerTransportStreamFromContext(ctx).(framedStream)
	if !ok {
		// A program that embeds the gateway can be built with another version of gRPC.
		return receive(in)
	}
	// A message starts with a byte that says whether it is compressed, then its size.
	var header [5]byte
	if err := stream.ReadMessageHeader(header[:]); err != nil {
		return incomplete(err)
	}
	compressed, size := header[0] != 0, int64(binary.BigEndian.Uint32(header[1:]))
	if size > limits.RequestBytes {
		return errTooLarge
	}
	if err := call.ReserveRequest(ctx, size*grpcCopies); err != nil {
		return asStatus(err)
	}
	frames, err := stream.Read(int(size))
	if err != nil {
		return incomplete(err)
	}
	data := frames.Materialize()
	frames.Free()
	if err := stream.ReadMessageHeader(header[:]); err == nil {
		return status.Error(codes.InvalidArgument, "body: a call takes one request")
	} else if !errors.Is(err, io.EOF) {
		return incomplete(err)
	}
	if compressed {
		data, err = decompress(ctx, call, stream.RecvCompress(), data)
		if err != nil {
			return err
		}
	}
	in.refusal = decodeWire(data, in.request, in.allowUnknown)
	return nil
}

func decompress(ctx context.Context, call *budget.Call, name string, data []byte) ([]byte, error) {
	compressor := encoding.GetCompressor(name)
	if compressor == nil {
		return nil, status.Errorf(codes.Unimplemented, "body: compression %.40q is not supported", name)
	}
	reader, err := compressor.Decompress(bytes.NewReader(data))
	if err == nil {
		data, err = readReserved(ctx, call, reader, unknownSize, grpcCopies)
	}
	if err != nil {
		return nil, incomplete(err)
	}
	return data, nil
}

// incomplete keeps the errors that have a status, and gives one to the others.
func incomplete(err error) error {
	err = asStatus(err)
	if status.Code(err) == codes.Unknown {
		return status.Error(codes.InvalidArgument, "body: did not arrive whole")
	}
	return err
}

func asStatus(err error) error {
	if _, ok := status.FromError(err); ok {
		return err
	}
	return status.FromContextError(err).Err()
}
