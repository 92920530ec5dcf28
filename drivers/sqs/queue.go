package sqs

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/dlq-gateway/dlq/drivers"
	"github.com/dlq-gateway/dlq/drivers/sqs/wire"
)

// descriptionTTL is how long Publish trusts a queue's size limit. SQS takes
// about as long to apply a change.
const descriptionTTL = time.Minute

var queueName = regexp.MustCompile(`^([\w-]{1,80}|[\w-]{1,75}\.fifo)$`)

func checkName(name string) error {
	switch {
	case queueName.MatchString(name):
		return nil
	case queueName.MatchString(nameIn(name)):
		return fmt.Errorf("give the queue's name alone, %q; the broker's `region` and `account` say where it is", nameIn(name))
	}
	return errors.New("expected a queue name: up to 80 letters, digits, hyphens and underscores, which can end in .fifo")
}

// nameIn returns the name that ends a queue's URL or ARN.
func nameIn(reference string) string {
	return reference[strings.LastIndexAny(reference, ":/")+1:]
}

func isFIFO(name string) bool { return strings.HasSuffix(name, ".fifo") }

// queue is a snapshot of a queue's settings.
type queue struct {
	name, url  string
	attributes map[string]string
	// hidden is the refusal to show the attributes, which are then empty.
	hidden error
	readAt time.Time
}

func (b *broker) locate(ctx context.Context, name string) (url string, err error) {
	if err := checkName(name); err != nil {
		return "", fmt.Errorf("%w: %w", drivers.ErrNotFound, err)
	}
	found, err := b.client.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: &name, QueueOwnerAWSAccountId: b.account})
	if err != nil {
		return "", aboutQueue(name, err)
	}
	return aws.ToString(found.QueueUrl), nil
}

// describe takes one request for a queue that it has read before.
func (b *broker) describe(ctx context.Context, name string) (*queue, error) {
	url, err := b.knownURL(ctx, name)
	if err != nil {
		return nil, err
	}
	q := &queue{name: name, url: url, readAt: time.Now()}
	read, err := b.client.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{
		QueueUrl: &url, AttributeNames: []types.QueueAttributeName{types.QueueAttributeNameAll},
	})
	switch {
	case err == nil:
		q.attributes = read.Attributes
	case isDenied(err):
		q.hidden = err
	default:
		return nil, aboutQueue(name, err)
	}
	b.queues.Store(name, q)
	return q, nil
}

// knownURL asks again for a queue with hidden settings, since nothing else shows that it exists.
func (b *broker) knownURL(ctx context.Context, name string) (string, error) {
	if known := b.cached(name); known != nil && known.hidden == nil {
		return known.url, nil
	}
	return b.locate(ctx, name)
}

// cached returns the latest description of a queue, of any age, or nil.
func (b *broker) cached(name string) *queue {
	stored, _ := b.queues.Load(name)
	known, _ := stored.(*queue)
	return known
}

func (b *broker) describeRecently(ctx context.Context, name string) (*queue, error) {
	if known := b.cached(name); known != nil && time.Since(known.readAt) < descriptionTTL {
		return known, nil
	}
	return b.describe(ctx, name)
}

func (q *queue) arn() string { return q.attributes["QueueArn"] }

// isCalled says whether a reference is the queue's name, ARN or URL. The host of
// a URL depends on the endpoint that was asked, so only its account and name count.
func (q *queue) isCalled(reference string) bool {
	accountAndName := "/" + path.Base(path.Dir(q.url)) + "/" + q.name
	return reference != "" && (reference == q.name || reference == q.arn() || strings.HasSuffix(reference, accountAndName))
}

// number returns an attribute, or 0.
func (q *queue) number(name string) int {
	n, _ := strconv.Atoi(q.attributes[name])
	return n
}

func (q *queue) seconds(name string) time.Duration {
	return time.Duration(q.number(name)) * time.Second
}

func (q *queue) maxBytes() int { return cmp.Or(q.number("MaximumMessageSize"), wire.MaxBytes) }

// redrivePolicy is the attribute of that name, on a queue or an SNS subscription.
type redrivePolicy struct {
	Target string `json:"deadLetterTargetArn"`
	// SQS keeps the count as it was written: a number or a string.
	Count json.Number `json:"maxReceiveCount"`
}

// redrive returns the name of the queue's dead-letter queue, if it has one.
func (q *queue) redrive() (deadLetters string, maxReceives int64) {
	var policy redrivePolicy
	if json.Unmarshal([]byte(q.attributes["RedrivePolicy"]), &policy) != nil {
		return "", 0
	}
	maxReceives, _ = policy.Count.Int64()
	return nameIn(policy.Target), maxReceives
}
