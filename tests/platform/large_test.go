package platform_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

const oneRoute = "routes: {orders: {source: @orders}}"

// moveBody exports a letter with a body of zero bytes, lets edit change the file, and imports it elsewhere.
func moveBody(t *testing.T, size int, edit func(file string)) {
	old, body := start(t, oneRoute), make([]byte, size)
	message := old.message("orders", "")
	envelope.SetRawBody(message, body)
	id := old.report("orders", &dlqv1.Failure{Message: message, Reason: rejected})[0]
	old.reject("orders", "small")
	old.cli("export", "--file", "letters.jsonl")
	file := filepath.Join(old.Dir, "letters.jsonl")
	old.Stop()
	edit(file)

	s := start(t, oneRoute)
	require.Contains(t, s.cli("import", file), "Imported 2 letters")
	require.True(t, bytes.Equal(body, must(s.Letters.GetPayload(t.Context(), &dlqv1.GetPayloadRequest{Id: id}))(t).GetData()))
}

func TestABodyOfZerosSurvivesExportAndImport(t *testing.T) {
	t.Parallel()
	moveBody(t, 20<<20, func(string) {})
}

func TestAnExportThatSpellsZerosAsTextImports(t *testing.T) {
	testbed.Full(t)
	moveBody(t, 20<<20, func(file string) {
		first, rest, _ := strings.Cut(string(must(os.ReadFile(file))(t)), "\n")
		letter := &dlqv1.Letter{}
		require.NoError(t, protojson.Unmarshal([]byte(first), letter))
		envelope.SetBody(letter.GetMessage(), envelope.Body(letter.GetMessage()))
		require.NoError(t, os.WriteFile(file, append(must(protojson.Marshal(letter))(t), "\n"+rest...), 0o600))
	})
}

func TestABodyTooLargeForOneJSONRequestSurvivesExportAndImport(t *testing.T) {
	testbed.Full(t)
	moveBody(t, 90<<20, func(string) {})
}

func TestImportInPartsStoresOnlyTheWholeBody(t *testing.T) {
	t.Parallel()
	old, s := start(t, oneRoute), start(t, oneRoute)
	id := old.reject("orders", "abcdef")[0]
	letters := must(old.Letters.ExportLetters(t.Context(), &dlqv1.ExportLettersRequest{Route: "orders"}))(t).GetLetters()
	letters[0].Message.Body = nil
	send := func(offset int64, data string) codes.Code {
		_, err := s.Letters.ImportLetters(t.Context(), &dlqv1.ImportLettersRequest{
			Route: "orders", Letters: letters, Part: &dlqv1.PayloadPart{Offset: offset, Data: []byte(data)},
		})
		return status.Code(err)
	}

	require.Equal(t, codes.InvalidArgument, send(4, "efg"), "past the end")
	require.Equal(t, codes.OK, send(0, "ab"))
	require.Equal(t, codes.FailedPrecondition, send(4, "ef"), "a gap")
	require.Equal(t, codes.InvalidArgument, send(2, "cdeX"), "another body")
	require.Zero(t, s.Counts(t, "orders").GetReceived())

	require.Equal(t, codes.OK, send(0, "abc"))
	s.Restart()
	require.Equal(t, codes.OK, send(3, "def"))
	require.Equal(t, "abcdef", s.Letter(t, id).GetMessage().GetText())
}
