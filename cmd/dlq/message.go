package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/status"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	"github.com/dlq-gateway/dlq/cmd/dlq/internal/flagvalue"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
)

// messageFlags describe a message on the command line.
type messageFlags struct {
	message dlqv1.Message
	data    *string
}

func (m *messageFlags) addFlags(cmd *cobra.Command) {
	add := func(name, shorthand, usage string, set func(string)) {
		flagvalue.Func(cmd, name, shorthand, "text", usage, func(value string) error {
			set(value)
			return nil
		})
	}
	add("data", "d", "the payload, in place of FILE", func(data string) { m.data = &data })
	add("id", "", "the message's id", func(id string) { envelope.SetID(&m.message, []byte(id)) })
	add("key", "", "its partition key, session or group", func(key string) { envelope.SetKey(&m.message, []byte(key)) })
	add("content-type", "", "its media type", func(media string) { m.message.ContentType = media })
	add("address", "", "its subject, queue or topic", func(address string) { m.message.Origin = &dlqv1.Origin{Address: address} })
	flagvalue.Func(cmd, "header", "H", "name=value", "a header; can be repeated", func(header string) error {
		name, value, found := strings.Cut(header, "=")
		if before, after, colon := strings.Cut(header, ":"); colon && len(before) < len(name) {
			name, value, found = before, strings.TrimPrefix(after, " "), true
		}
		if !found || name == "" {
			return errors.New(`expected name=value or "name: value"`)
		}
		m.message.Headers = append(m.message.Headers, envelope.NewHeader(name, []byte(value)))
		return nil
	})
}

func (m *messageFlags) withBody(body []byte) *dlqv1.Message {
	message := envelope.Copy(&m.message)
	envelope.SetBody(message, body)
	return message
}

// read takes the payload, byte for byte, from --data, the file or standard input.
func (m *messageFlags) read(files []string) (*dlqv1.Message, error) {
	if m.data != nil {
		if len(files) > 0 {
			return nil, exitf(exitUsage, "give FILE or --data, not both")
		}
		return m.withBody([]byte(*m.data)), nil
	}
	file, err := openInput(firstOr(files, standardInput))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	body, err := io.ReadAll(io.LimitReader(file, largestInput+1))
	switch {
	case err != nil:
		return nil, err
	case len(body) > largestInput:
		return nil, fmt.Errorf("the payload is larger than %d MiB", largestInput>>20)
	case len(body) == 0 && len(files) == 0:
		return nil, exitf(exitUsage, "no payload: give FILE or --data, or pipe one in")
	}
	return m.withBody(body), nil
}

// addFailureFlags adds the flags that say how a handler failed.
func addFailureFlags(cmd *cobra.Command, failure *dlqv1.Failure) {
	edit := func() *dlqv1.Error {
		failure.Error = cmp.Or(failure.Error, &dlqv1.Error{})
		return failure.Error
	}
	flagvalue.Func(cmd, "error", "", "text", "the error's message", func(text string) error {
		edit().Message = text
		return nil
	})
	flagvalue.Func(cmd, "error-type", "", "text", "the error's class or code", func(text string) error {
		edit().Type = text
		return nil
	})
	flagvalue.Enum(cmd, &failure.Reason, "reason", "the consumer's view, such as timeout or rejected")
	attempt := cmd.Flags().Int32("attempt", 0, "which attempt failed, from 1; without it there are no inline retries")
	cmd.PreRun = func(cmd *cobra.Command, _ []string) {
		if cmd.Flag("attempt").Changed {
			failure.Attempt = attempt
		}
	}
}

// printMessage prints fields, followed by those of a message and its headers.
func printMessage(fields display.Table, message *dlqv1.Message) {
	fields.Field("Message id", string(envelope.ID(message)))
	fields.Field("Key", string(envelope.Key(message)))
	fields.Field("Content type", message.GetContentType())
	origin := message.GetOrigin()
	fields.Field("Origin", origin.GetAddress())
	if origin != nil && origin.Partition != nil {
		fields.Field("Partition", fmt.Sprint(origin.GetPartition()))
	}
	fields.Field("Position", origin.GetPosition())
	stdout.Table(fields)
	var headers display.Table
	for _, header := range message.GetHeaders() {
		headers.Add(envelope.Name(header), string(envelope.Value(header)))
	}
	stdout.Section("Headers", headers.String())
}

func violationTable(violations []*dlqv1.Violation) (table display.Table) {
	for _, violation := range violations {
		table.Add(cmp.Or(violation.GetPath(), "(payload)"), violation.GetMessage())
	}
	return table
}

func verdictTable(verdicts ...*dlqv1.Verdict) display.Table {
	table := display.Table{{"ACTION", "LETTER", "REASON", "DETAIL"}}
	for _, verdict := range verdicts {
		var retry string
		if after := verdict.GetRetryAfter(); after != nil {
			retry = "retry in " + display.Duration(after.AsDuration())
		}
		detail := cmp.Or(verdict.GetStatus().GetMessage(), describeFailure(nil, verdict.GetViolations()), verdict.GetDetail())
		table.Add(cmp.Or(display.Word(verdict.GetAction()), "failed"), verdict.GetLetterId(), display.Word(verdict.GetReason()), display.Join("; ", retry, detail))
	}
	return table
}

// firstRefusal is the error of the first item of a batch that failed.
func firstRefusal(verdicts []*dlqv1.Verdict) error {
	for i, verdict := range verdicts {
		if err := status.ErrorProto(verdict.GetStatus()); err != nil {
			return fmt.Errorf("message %d of %d: %w", i+1, len(verdicts), err)
		}
	}
	return nil
}
