package kafkabed

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// ConfigureGroup changes a group's settings on a real broker.
func (b *Bed) ConfigureGroup(t testing.TB, group string, settings map[string]string) {
	t.Helper()
	resource := kmsg.IncrementalAlterConfigsRequestResource{ResourceType: kmsg.ConfigResourceTypeGroupConfig, ResourceName: group}
	for name, value := range settings {
		resource.Configs = append(resource.Configs, kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: name, Value: &value})
	}
	request := kmsg.NewPtrIncrementalAlterConfigsRequest()
	request.Resources = append(request.Resources, resource)
	response, err := request.RequestWith(t.Context(), b.producer)
	require.NoError(t, err)
	answer := response.Resources[0]
	if answer.ErrorCode != 0 && answer.ErrorMessage != nil {
		t.Log(*answer.ErrorMessage)
	}
	require.NoError(t, kerr.ErrorForCode(answer.ErrorCode))
}

// Settle waits for n deliveries to a member of a share group, and gives each this answer.
func Settle(t testing.TB, member *kgo.Client, n int, answer kgo.AckStatus) []*kgo.Record {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var records []*kgo.Record
	for len(records) < n {
		fetches := member.PollRecords(ctx, n-len(records))
		require.NoError(t, fetches.Err(), "after %d of %d records", len(records), n)
		for _, record := range fetches.Records() {
			record.Ack(answer)
			records = append(records, record)
		}
		require.NoError(t, member.FlushAcks(ctx))
	}
	return records
}
