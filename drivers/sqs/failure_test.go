package sqs

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
)

func TestIdentityIsStable(t *testing.T) {
	message := &types.Message{MessageId: aws.String("id"), Attributes: map[string]string{"SentTimestamp": "258"}}
	assert.Equal(t, "\x00\x00\x00\x00\x00\x00\x01\x02id", string(identity(message)))
}

func TestRedriveKeepsLookalikeAttributes(t *testing.T) {
	value := types.MessageAttributeValue{StringValue: aws.String("1")}
	found := readFailure(&types.Message{
		Attributes:        map[string]string{"DeadLetterQueueSourceArn": "arn:aws:sqs:us-east-1:123456789012:errors"},
		MessageAttributes: map[string]types.MessageAttributeValue{"RequestID": value, "ErrorCode": value, "ErrorMessage": value},
	}, false)
	assert.Equal(t, "errors", found.origin.GetAddress())
	assert.Empty(t, found.attributes, "they are the producer's own")
}

func TestRedrivePolicyCountCanBeText(t *testing.T) {
	q := &queue{attributes: map[string]string{"RedrivePolicy": `{"deadLetterTargetArn":"arn:aws:sqs:us-east-1:123456789012:d","maxReceiveCount":"5"}`}}
	target, maxReceives := q.redrive()
	assert.Equal(t, "d", target)
	assert.EqualValues(t, 5, maxReceives)
}

func FuzzReadFailure(f *testing.F) {
	f.Add(`{"requestContext":{"functionArn":"arn:aws:lambda:r:1:function:f","condition":"c","approximateInvokeCount":-1},"responsePayload":[]}`, "", "")
	f.Add("{}", "rule", "3")
	f.Fuzz(func(t *testing.T, body, rule, value string) {
		text := types.MessageAttributeValue{StringValue: &value}
		found := readFailure(&types.Message{Body: &body, MessageAttributes: map[string]types.MessageAttributeValue{
			"RULE_ARN": {StringValue: &rule}, "ERROR_CODE": text, "ERROR_MESSAGE": text, "TARGET_ARN": text, "RETRY_ATTEMPTS": text,
		}}, false)
		require.GreaterOrEqual(t, found.Attempts, 0)
		for _, stored := range []proto.Message{found.origin, found.Error} {
			_, err := proto.Marshal(stored)
			require.NoError(t, err)
		}
	})
}
