package sqs

import (
	"slices"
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

func TestReasonsOfOtherServices(t *testing.T) {
	const notification = `{"Type":"Notification","TopicArn":"arn:aws:sns:us-east-1:123456789012:orders","Message":"{}"}`
	stream := func(condition string) string {
		return `{"requestContext":{"functionArn":"arn:aws:lambda:us-east-1:123456789012:function:f","condition":"` + condition + `"},"KinesisBatchInfo":{}}`
	}
	type attributes = map[string]string
	schedule := func(code, condition string) attributes {
		return attributes{"SCHEDULE_ARN": "arn:aws:scheduler:::schedule/s", "ERROR_CODE": code, "EXHAUSTED_RETRY_CONDITION": condition}
	}
	failed := func(code string) attributes {
		return attributes{"RequestID": "r", "ErrorCode": code, "ErrorMessage": "why"}
	}
	for _, c := range []struct {
		body       string
		attributes attributes
		want       string
	}{
		{stream("RetryAttemptsExhausted"), nil, "DELIVERY_LIMIT"},
		{stream("RecordAgeExceeded"), nil, "EXPIRED"},
		{"{}", schedule("AWS.SimpleQueueService.NonExistentQueue", ""), "UNROUTABLE"},
		{"{}", schedule("AccessDeniedException", ""), "REJECTED"},
		{"{}", schedule("TooManyRequestsException", "MaximumRetryAttempts"), "RATE_LIMITED"},
		{"{}", schedule("ServiceException", "MaximumEventAgeInSeconds"), "EXPIRED"},
		{"{}", attributes{"RULE_ARN": "r", "ERROR_CODE": "ERROR_FROM_TARGET"}, "DELIVERY_LIMIT"},
		{"{}", attributes{"RULE_ARN": "r", "ERROR_CODE": "INVALID_JSON"}, "MALFORMED_PAYLOAD"},
		{notification, nil, "DELIVERY_LIMIT"},
		{notification, failed("503"), "DELIVERY_LIMIT"},
		{notification, failed("KMS.AccessDeniedException"), "REJECTED"},
		{"raw delivery", failed("AWS.SimpleQueueService.NonExistentQueue"), "UNROUTABLE"},
		{`{"Records":[{"Sns":` + notification + `}]}`, failed("200"), "HANDLER_ERROR"},
		{notification, attributes{"MT-Reason": "fault"}, "UNSPECIFIED"},
		{"{}", nil, "UNSPECIFIED"},
	} {
		m := &types.Message{Body: &c.body, MessageAttributes: map[string]types.MessageAttributeValue{}}
		for name, value := range c.attributes {
			m.MessageAttributes[name] = types.MessageAttributeValue{StringValue: &value}
		}
		found := readFailure(m, false)
		assert.Equal(t, "REASON_"+c.want, found.Reason.String(), "%s %v", c.body, c.attributes)
		for name := range c.attributes {
			assert.Equal(t, c.want != "UNSPECIFIED", slices.Contains(found.attributes, name), "whether a replay leaves off %s", name)
		}
	}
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
