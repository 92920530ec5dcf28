package sqs

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	kmstypes "github.com/aws/aws-sdk-go-v2/service/kms/types"
	lambdatypes "github.com/aws/aws-sdk-go-v2/service/lambda/types"
)

const (
	// serviceTimeout is short, since a private network may reach SQS and nothing else.
	serviceTimeout = 5 * time.Second
	awsManagedKey  = "alias/aws/sqs"
)

// checkConsumers looks for anything else that reads the dead-letter queue.
func (r *report) checkConsumers(ctx context.Context, q *queue) {
	const fix = "Stop that consumer, or set `dead_letters` to a queue that only the gateway reads."
	ctx, cancel := context.WithTimeout(ctx, serviceTimeout)
	defer cancel()
	var functions []string
	err := eachTrigger(ctx, r.services, aws.String(q.arn()), func(trigger lambdatypes.EventSourceMappingConfiguration) {
		if isEnabled(trigger) && aws.ToString(trigger.EventSourceArn) == q.arn() {
			functions = append(functions, aws.ToString(trigger.FunctionArn))
		}
	})
	if len(functions) > 0 {
		r.add(danger, "dead-letters-in-use", fmt.Sprintf("Queue %q triggers %q. The gateway would take some of its messages.", q.name, functions), fix)
	} else if held := q.number(inFlightAttribute); held > 0 && !r.hasRead(q.name) {
		r.add(warning, "dead-letters-in-use",
			fmt.Sprintf("Something is holding %d messages of queue %q. If that is not a running gateway, the queue has another consumer.", held, q.name), fix)
	}
	// An emulator may have no Lambda at all.
	if err != nil && (r.services.BaseEndpoint == nil || isDenied(err)) {
		r.add(unknown, "consumers-unreadable", fmt.Sprintf("Whether a Lambda function reads %q was not checked: %v.", q.name, err),
			"Allow lambda:ListEventSourceMappings.")
	}
}

// checkKey reports on a queue's KMS key. It does not try the key, because a key
// policy can allow its use only through SQS.
func (r *report) checkKey(ctx context.Context, q *queue) {
	key := q.attributes["KmsMasterKeyId"]
	if key == "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, serviceTimeout)
	defer cancel()
	var metadata kmstypes.KeyMetadata
	found, err := kms.NewFromConfig(r.services).DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: &key})
	if err == nil && found.KeyMetadata != nil {
		metadata = *found.KeyMetadata
	}
	const replace = "Use a key of your own whose policy allows that, or SQS-managed encryption."
	switch {
	case strings.HasSuffix(key, awsManagedKey) || metadata.KeyManager == kmstypes.KeyManagerTypeAws:
		if r.account != nil {
			r.add(warning, "kms-key-unusable", fmt.Sprintf("Queue %q has the AWS-managed key, which no other account can use.", q.name), replace)
		}
		if q.name == r.route.DeadLetters && writesAsService(r.route.Source) {
			r.add(danger, "kms-key-unusable",
				fmt.Sprintf("Queue %q has the AWS-managed key, so SNS and EventBridge cannot write dead letters to it.", q.name), replace)
		}
	case errorCode(err) == "NotFoundException" && r.account == nil:
		r.add(danger, "kms-key-unusable", fmt.Sprintf("Queue %q has the key %s, which does not exist.", q.name, key), "Give the queue another key.")
	case err != nil:
		r.add(unknown, "kms-key-unreadable", fmt.Sprintf("The key %s of queue %q was not checked: %v.", key, q.name, err),
			"Allow kms:DescribeKey on it. The gateway also needs kms:Decrypt and kms:GenerateDataKey.")
	case metadata.KeyState != kmstypes.KeyStateEnabled:
		r.add(danger, "kms-key-unusable", fmt.Sprintf("Queue %q has the key %s, whose state is %s.", q.name, key, metadata.KeyState), "Enable the key.")
	default:
		r.add(info, "kms-key", fmt.Sprintf("Queue %q is encrypted with the key %s.", q.name, key),
			"Allow the gateway kms:Decrypt and kms:GenerateDataKey on it.")
	}
}

// writesAsService says that a source writes its dead letters as an AWS service, not with a role.
func writesAsService(source string) bool {
	service := serviceOf(source)
	return service == "sns" || service == "events"
}
