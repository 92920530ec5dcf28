package dlq

import (
	"context"
	"iter"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// AllLetters iterates over every page of ListLetters.
func (c *Client) AllLetters(ctx context.Context, request *dlqv1.ListLettersRequest) iter.Seq2[*dlqv1.Letter, error] {
	return paginate(ctx, c.Letters.ListLetters, request, (*dlqv1.ListLettersResponse).GetLetters)
}

// AllGroups iterates over every page of ListGroups.
func (c *Client) AllGroups(ctx context.Context, request *dlqv1.ListGroupsRequest) iter.Seq2[*dlqv1.Group, error] {
	return paginate(ctx, c.Letters.ListGroups, request, (*dlqv1.ListGroupsResponse).GetGroups)
}

// AllExportedLetters iterates over every page of ExportLetters.
func (c *Client) AllExportedLetters(ctx context.Context, request *dlqv1.ExportLettersRequest) iter.Seq2[*dlqv1.Letter, error] {
	return paginate(ctx, c.Letters.ExportLetters, request, (*dlqv1.ExportLettersResponse).GetLetters)
}

// AllReplays iterates over every page of ListReplays.
func (c *Client) AllReplays(ctx context.Context, request *dlqv1.ListReplaysRequest) iter.Seq2[*dlqv1.Replay, error] {
	return paginate(ctx, c.Replays.ListReplays, request, (*dlqv1.ListReplaysResponse).GetReplays)
}

// AllReplayItems iterates over every page of ListReplayItems.
func (c *Client) AllReplayItems(ctx context.Context, request *dlqv1.ListReplayItemsRequest) iter.Seq2[*dlqv1.ReplayItem, error] {
	return paginate(ctx, c.Replays.ListReplayItems, request, (*dlqv1.ListReplayItemsResponse).GetItems)
}

// AllAuditEntries iterates over every page of ListAuditEntries.
func (c *Client) AllAuditEntries(ctx context.Context, request *dlqv1.ListAuditEntriesRequest) iter.Seq2[*dlqv1.AuditEntry, error] {
	return paginate(ctx, c.Platform.ListAuditEntries, request, (*dlqv1.ListAuditEntriesResponse).GetEntries)
}

// AllApprovals iterates over every page of ListApprovals.
func (c *Client) AllApprovals(ctx context.Context, request *dlqv1.ListApprovalsRequest) iter.Seq2[*dlqv1.Approval, error] {
	return paginate(ctx, c.Platform.ListApprovals, request, (*dlqv1.ListApprovalsResponse).GetApprovals)
}

// paginate fetches each page when it is needed, and ends after yielding an error.
func paginate[Request proto.Message, Page interface{ GetNextPageToken() string }, Item any](
	ctx context.Context, list func(context.Context, Request, ...grpc.CallOption) (Page, error), first Request, items func(Page) []*Item,
) iter.Seq2[*Item, error] {
	return func(yield func(*Item, error) bool) {
		request := first.ProtoReflect().New()
		proto.Merge(request.Interface(), first)
		for {
			page, err := list(ctx, request.Interface().(Request))
			if err != nil {
				yield(nil, err)
				return
			}
			for _, item := range items(page) {
				if !yield(item, nil) {
					return
				}
			}
			if page.GetNextPageToken() == "" {
				return
			}
			request.Set(request.Descriptor().Fields().ByName("page_token"), protoreflect.ValueOfString(page.GetNextPageToken()))
		}
	}
}
