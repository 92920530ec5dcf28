package servicebus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus/admin"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/servicebus/wire"
)

const standardMaxBytes = 256 << 10

// settings is what the administration API says of a queue, topic or subscription.
// A duration of zero is never, or does not apply.
type settings struct {
	status                          admin.EntityStatus
	lock, ttl, idleDelete, dedup    time.Duration
	maxDeliveries, maxBytes         int
	keepsExpired, dropsFilterErrors bool
	topic, partitioned              bool
	forwardTo, forwardDeadLettersTo string
	// incarnation is the entity's creation time, in a form that sorts.
	incarnation string
	counts      messageCounts
}

type messageCounts struct {
	Active              int64 `xml:"ActiveMessageCount"`
	DeadLetters         int64 `xml:"DeadLetterMessageCount"`
	TransferDeadLetters int64 `xml:"TransferDeadLetterMessageCount"`
}

func queueSettings(q admin.QueueProperties) settings {
	s := settings{
		status: value(q.Status), lock: duration(q.LockDuration), ttl: duration(q.DefaultMessageTimeToLive),
		idleDelete: duration(q.AutoDeleteOnIdle), maxDeliveries: int(value(q.MaxDeliveryCount)),
		maxBytes:     cmp.Or(int(value(q.MaxMessageSizeInKilobytes))<<10, standardMaxBytes),
		keepsExpired: value(q.DeadLetteringOnMessageExpiration), partitioned: value(q.EnablePartitioning),
		forwardTo: forwardTarget(q.ForwardTo), forwardDeadLettersTo: forwardTarget(q.ForwardDeadLetteredMessagesTo),
	}
	if value(q.RequiresDuplicateDetection) {
		s.dedup = duration(q.DuplicateDetectionHistoryTimeWindow)
	}
	return s
}

func topicSettings(t admin.TopicProperties) settings {
	s := queueSettings(admin.QueueProperties{
		Status: t.Status, DefaultMessageTimeToLive: t.DefaultMessageTimeToLive, AutoDeleteOnIdle: t.AutoDeleteOnIdle,
		MaxMessageSizeInKilobytes: t.MaxMessageSizeInKilobytes, EnablePartitioning: t.EnablePartitioning,
		RequiresDuplicateDetection: t.RequiresDuplicateDetection, DuplicateDetectionHistoryTimeWindow: t.DuplicateDetectionHistoryTimeWindow,
	})
	s.topic = true
	return s
}

func subscriptionSettings(p admin.SubscriptionProperties) settings {
	s := queueSettings(admin.QueueProperties{
		Status: p.Status, LockDuration: p.LockDuration, DefaultMessageTimeToLive: p.DefaultMessageTimeToLive,
		AutoDeleteOnIdle: p.AutoDeleteOnIdle, MaxDeliveryCount: p.MaxDeliveryCount,
		DeadLetteringOnMessageExpiration: p.DeadLetteringOnMessageExpiration,
		ForwardTo:                        p.ForwardTo, ForwardDeadLetteredMessagesTo: p.ForwardDeadLetteredMessagesTo,
	})
	s.dropsFilterErrors = !value(p.EnableDeadLetteringOnFilterEvaluationExceptions)
	return s
}

// halfOf is the context for reading optional settings. It leaves time for AMQP in
// case a firewall silently drops HTTPS.
func halfOf(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		return context.WithTimeout(ctx, min(httpTimeout, time.Until(deadline)/2))
	}
	return context.WithTimeout(ctx, httpTimeout)
}

// entitySettings reads a queue or a subscription.
func (b *broker) entitySettings(ctx context.Context, entity wire.Entity) (settings, error) {
	if entity.Subscription == "" {
		s, err := b.destinationSettings(ctx, entity.Name)
		if s.topic {
			return settings{}, fmt.Errorf("%w: %s is a topic; name one of its subscriptions", drivers.ErrNotFound, entity.Name)
		}
		return s, err
	}
	b.learnTier(ctx)
	var response *http.Response
	subscription, err := get(func() (*admin.GetSubscriptionResponse, error) {
		return b.admin.GetSubscription(policy.WithCaptureResponse(ctx, &response), entity.Name, entity.Subscription, nil)
	})
	if err != nil {
		return settings{}, err
	}
	return withRuntime(subscriptionSettings(subscription.SubscriptionProperties), response)
}

// destinationSettings reads a queue or a topic. They share one address space, and
// the SDK reads a topic as a queue without settings.
func (b *broker) destinationSettings(ctx context.Context, name string) (settings, error) {
	b.learnTier(ctx)
	var response *http.Response
	queue, err := get(func() (*admin.GetQueueResponse, error) {
		return b.admin.GetQueue(policy.WithCaptureResponse(ctx, &response), name, nil)
	})
	if err == nil && queue.LockDuration != nil {
		return withRuntime(queueSettings(queue.QueueProperties), response)
	}
	if err != nil && !errors.Is(err, errUnreadable) {
		return settings{}, err
	}
	topic, err := get(func() (*admin.GetTopicResponse, error) { return b.admin.GetTopic(ctx, name, nil) })
	if err != nil {
		return settings{}, err
	}
	return topicSettings(topic.TopicProperties), nil
}

// withRuntime adds the creation time and the counts. The response that had the
// settings has these too, but the SDK would make a second call for them.
func withRuntime(s settings, response *http.Response) (settings, error) {
	var entry struct {
		Content struct {
			Description struct {
				CreatedAt    string
				CountDetails messageCounts
			} `xml:",any"`
		} `xml:"content"`
	}
	if err := runtime.UnmarshalAsXML(response, &entry); err != nil {
		return settings{}, err
	}
	s.counts = entry.Content.Description.CountDetails
	if created, err := time.Parse(time.RFC3339, entry.Content.Description.CreatedAt); err == nil && !created.IsZero() {
		s.incarnation = created.UTC().Format("20060102T150405.000Z")
	}
	return s, nil
}

func (b *broker) subscriptions(ctx context.Context, topic string) ([]admin.SubscriptionPropertiesItem, error) {
	return list(ctx, b.admin.NewListSubscriptionsPager(topic, nil),
		func(page admin.ListSubscriptionsResponse) []admin.SubscriptionPropertiesItem {
			return page.Subscriptions
		})
}

// get makes one administration call. The SDK answers nil, nil for what does not
// exist, and quotes whole responses in its errors.
func get[T any](call func() (*T, error)) (result *T, err error) {
	err = contain(func() (err error) {
		result, err = call()
		return err
	})
	if refused, ok := errors.AsType[*azcore.ResponseError](err); ok {
		err = fmt.Errorf("the administration API answered %d %s", refused.StatusCode, http.StatusText(refused.StatusCode))
		if isDenial(refused.StatusCode) {
			err = fmt.Errorf("%w: %w", err, errDenied)
		}
		return nil, err
	}
	if err == nil && result == nil {
		return nil, drivers.ErrNotFound
	}
	return result, err
}

func list[Page, Item any](ctx context.Context, pager *runtime.Pager[Page], itemsOf func(Page) []Item) (items []Item, err error) {
	for pager.More() {
		page, err := get(func() (*Page, error) {
			page, err := pager.NextPage(ctx)
			return &page, err
		})
		if err != nil {
			return nil, err
		}
		items = append(items, itemsOf(*page)...)
	}
	return items, nil
}

func value[T any](pointer *T) (v T) {
	if pointer != nil {
		v = *pointer
	}
	return v
}

var durationPattern = regexp.MustCompile(`^P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+(?:\.\d+)?)S)?)?$`)

// duration reads a .NET time span in ISO 8601 form. The broker spells "never" as
// 29,000 years, which reads as zero, like anything else that does not fit.
func duration(text *string) time.Duration {
	match := durationPattern.FindStringSubmatch(value(text))
	if match == nil {
		return 0
	}
	var total float64
	for i, unit := range []time.Duration{24 * time.Hour, time.Hour, time.Minute, time.Second} {
		count, _ := strconv.ParseFloat(match[i+1], 64) // An absent part is zero.
		total += count * float64(unit)
	}
	if total >= math.MaxInt64 {
		return 0
	}
	return time.Duration(total)
}
