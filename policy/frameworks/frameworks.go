// Package frameworks reads and strips the headers in which messaging frameworks
// describe a failure, on whatever broker they arrive. It does no I/O.
package frameworks

import (
	"slices"
	"strings"
	"time"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Failure is a framework's account of a dead letter. What its headers do not
// tell stays zero. Every string is valid UTF-8 without NUL.
type Failure struct {
	// Framework names the convention that was read, such as "spring-kafka".
	Framework    string
	Origin       *dlqv1.Origin
	Reason       dlqv1.Reason
	NativeReason string
	Error        *dlqv1.Error
	Attempts     int
	FirstTime    time.Time
	LastTime     time.Time
}

// Read returns the failure that a message's headers describe, if they do. The
// dlq-* convention wins over a framework's. Among frameworks, the one whose
// headers come last wins, since each failure appends its own.
func Read(m *dlqv1.Message) (Failure, bool) {
	var read func(headers) Failure
	for _, header := range m.GetHeaders() {
		if isOwn(header.GetName()) {
			return readOwn(m.GetHeaders()), true
		}
		if reader := readerFor(header.GetName()); reader != nil {
			read = reader
		}
	}
	if read == nil {
		return Failure{}, false
	}
	return read(m.GetHeaders()), true
}

// readerFor returns the reader of the framework that a header gives away, or nil.
func readerFor(name string) func(headers) Failure {
	switch name {
	case connectPrefix + "topic", connectPrefix + "stage":
		return readConnect
	case streamsPrefix + "topic", streamsPrefix + "exception", streamsPrefix + "exception.class.name":
		return readStreams
	case "kafka_dlt-original-topic", "kafka_dlt-exception-fqcn", "kafka_dlt-key-exception-fqcn":
		return readSpringPlain
	case "kafka_original-topic", "kafka_exception-fqcn", "kafka_key-exception-fqcn":
		return readSpringRetryTopic
	case "x-exception-fqcn", "x-exception-message", "x-exception-stacktrace", "x-original-routingKey":
		return readSpringX
	case "MT-Reason", "MT-Fault-ExceptionType":
		return readMassTransit
	case "NServiceBus.FailedQ", nServiceBusException + "ExceptionType":
		return readNServiceBus
	}
	return nil
}

// Strip returns the headers without any that describe a failure or count
// retries. It keeps the order and does not modify its argument, which it returns
// when there is nothing to leave out.
func Strip(headers []*dlqv1.Header) []*dlqv1.Header {
	if !slices.ContainsFunc(headers, describesFailure) {
		return headers
	}
	return slices.DeleteFunc(slices.Clone(headers), describesFailure)
}

// failurePrefixes are the namespaces that hold nothing but failure headers.
var failurePrefixes = []string{
	connectPrefix, streamsPrefix,
	"kafka_dlt-", "kafka_original-", "kafka_exception-", "kafka_key-exception-", "retry_topic-",
	"MT-Fault-", nServiceBusException,
}

// failureNames share a namespace with headers that must stay, such as an
// application's x-original-url or the sender's MT-Host-Info.
var failureNames = map[string]bool{
	"kafka_deliveryAttempt": true, "springDeserializerExceptionKey": true, "springDeserializerExceptionValue": true,

	"x-original-topic": true, "x-original-partition": true, "x-original-offset": true,
	"x-original-timestamp": true, "x-original-timestamp-type": true,
	"x-original-exchange": true, "x-original-routingKey": true,
	"x-exception-fqcn": true, "x-exception-message": true, "x-exception-stacktrace": true,

	"MT-Reason": true, "MT-Redelivery-Count": true,
	"MT-Host-MachineName": true, "MT-Host-ProcessName": true, "MT-Host-ProcessId": true,
	"MT-Host-Assembly": true, "MT-Host-AssemblyVersion": true, "MT-Host-MassTransitVersion": true,
	"MT-Host-FrameworkVersion": true, "MT-Host-OperatingSystemVersion": true,

	"NServiceBus.FailedQ": true, "NServiceBus.TimeOfFailure": true,
	"NServiceBus.Retries": true, "NServiceBus.Retries.Timestamp": true, "NServiceBus.FLRetries": true,
	"NServiceBus.ProcessingMachine": true, "NServiceBus.ProcessingEndpoint": true,
	"$.diagnostics.hostid": true, "$.diagnostics.hostdisplayname": true,
}

func describesFailure(header *dlqv1.Header) bool {
	name := header.GetName()
	return failureNames[name] || isOwn(name) ||
		slices.ContainsFunc(failurePrefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
