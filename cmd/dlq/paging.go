package main

import (
	"context"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// largestPage is the most results, or messages of a batch, that the API allows.
const largestPage = 1000

func addLimitFlag(cmd *cobra.Command, limit *uint) {
	cmd.Flags().UintVarP(limit, "limit", "n", 50, "list at most this many; 0 lists all")
}

type page interface {
	proto.Message
	GetNextPageToken() string
}

// listPages joins the pages of a list call into one response of up to limit
// results, or of all if limit is 0. The results are a response's first field.
func listPages[Request proto.Message, Response page](
	ctx context.Context, list func(context.Context, Request, ...grpc.CallOption) (Response, error), request Request, limit uint,
) (all Response, err error) {
	set := func(m proto.Message, field protoreflect.Name, value any) {
		m.ProtoReflect().Set(m.ProtoReflect().Descriptor().Fields().ByName(field), protoreflect.ValueOf(value))
	}
	all = all.ProtoReflect().New().Interface().(Response)
	results := all.ProtoReflect().Mutable(all.ProtoReflect().Descriptor().Fields().ByNumber(1)).List()
	for {
		size := uint(largestPage)
		if limit > 0 {
			size = min(size, limit-uint(results.Len()))
		}
		set(request, "page_size", int32(size))
		set(request, "page_token", all.GetNextPageToken())
		next, err := list(ctx, request)
		if err != nil {
			return all, err
		}
		proto.Merge(all, next)
		set(all, "next_page_token", next.GetNextPageToken())
		if next.GetNextPageToken() == "" {
			return all, nil
		}
		if limit > 0 && uint(results.Len()) >= limit {
			stderr.Line("Showing the first %d. Raise --limit, or set it to 0 for all.", limit)
			return all, nil
		}
	}
}
