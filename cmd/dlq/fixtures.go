package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dlq-gateway/dlq/cmd/dlq/internal/display"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/internal/envelope"
	"github.com/dlq-gateway/dlq/internal/words"
	stats "github.com/dlq-gateway/dlq/policy/explain"
	"github.com/dlq-gateway/dlq/policy/expr"
)

const (
	maxFixtures = 100
	// hiddenMark is what the gateway shows in place of a redacted value.
	hiddenMark = "[redacted]"
)

func newFixturesCommand() *cobra.Command {
	filter := &dlqv1.Filter{}
	var folder string
	var count uint
	var overwrite bool
	cmd := clientCommand(&cobra.Command{
		Use:   "fixtures ROUTE",
		Short: "Write a few varied letters as files for a consumer's tests",
		Long: `Choose letters that differ in shape and in their values, and write two files for each:
its body, and ID.meta.json with its headers and its error. Both are redacted as the
route says. They are chosen from the oldest and the newest page of letters that match.`,
		Example: "  dlq fixtures orders --group 5f0c2b7e9a1d4c38 --out testdata/orders",
		Args:    arguments("ROUTE"),
	}, func(ctx context.Context, c *apiClient, args []string) error {
		switch {
		case folder == "":
			return exitf(exitUsage, "name the folder to write to with --out")
		case count < 1 || count > maxFixtures:
			return exitf(exitUsage, "--count must be from 1 to %d", maxFixtures)
		}
		route, err := c.routes.GetRoute(ctx, &dlqv1.GetRouteRequest{Route: args[0]})
		if err != nil {
			return err
		}
		letters, err := fixtureCandidates(ctx, c, args[0], filter)
		if err != nil {
			return err
		}
		chosen := pickVaried(letters, int(count))
		paths, err := writeFixtures(folder, chosen, overwrite)
		if err != nil {
			return err
		}
		printFixtures(c.outputFormat, paths)
		stderr.Line("Wrote %s.", words.Count(len(chosen), "letter"))
		if len(route.GetRoute().GetPolicy().GetRedact()) == 0 {
			stderr.Line("Warning: the route has no `redact` list, so the files hold real data. Read them before you commit them.")
		}
		return nil
	})
	addFilterFlags(cmd, filter)
	cmd.Flags().StringVar(&folder, "out", "", "the `folder` to write to; it is created if need be")
	cmd.Flags().UintVarP(&count, "count", "n", 5, "write at most this many letters")
	cmd.Flags().BoolVar(&overwrite, "overwrite", false, "replace files that exist and differ")
	return cmd
}

func printFixtures(format outputFormat, paths []string) {
	files := &structpb.ListValue{}
	for _, path := range paths {
		files.Values = append(files.Values, structpb.NewStringValue(envelope.Clean(path)))
	}
	format.show(&structpb.Struct{Fields: map[string]*structpb.Value{"files": structpb.NewListValue(files)}}, func() {
		stdout.Block("", strings.Join(paths, "\n"))
	})
}

// fixtureCandidates returns some letters whose bodies may be shown.
func fixtureCandidates(ctx context.Context, c *apiClient, route string, filter *dlqv1.Filter) ([]*dlqv1.Letter, error) {
	var letters []*dlqv1.Letter
	seen := map[string]bool{}
	for _, newestFirst := range []bool{false, true} {
		page, err := c.letters.ListLetters(ctx, &dlqv1.ListLettersRequest{
			Route: route, Filter: filter, PageSize: largestPage, IncludePayload: true, NewestFirst: newestFirst,
		})
		if err != nil {
			return nil, err
		}
		for _, letter := range page.GetLetters() {
			if !seen[letter.GetId()] && fixtureBody(letter) != nil {
				letters = append(letters, letter)
			}
			seen[letter.GetId()] = true
		}
		if page.GetNextPageToken() == "" {
			break
		}
	}
	switch {
	case len(seen) == 0:
		c.warnOfMissingFields(ctx, route, filter)
		return nil, errors.New("no letters match, so nothing was written")
	case len(letters) == 0:
		return nil, errors.New("the letters that match have no body that may be shown, so nothing was written")
	}
	return letters, nil
}

// fixtureBody is the body as it arrived or, where the route hides that, the redacted payload.
func fixtureBody(letter *dlqv1.Letter) []byte {
	if body := envelope.Body(letter.GetMessage()); body != nil || letter.GetDecodedPayload() == "" {
		return body
	}
	return []byte(letter.GetDecodedPayload())
}

// shownLetter lets a sample read a letter as the API shows it.
type shownLetter struct{ *dlqv1.Letter }

func (l shownLetter) Value() (value any, err error) {
	decoder := json.NewDecoder(strings.NewReader(cmp.Or(l.GetDecodedPayload(), l.GetMessage().GetText())))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// Envelope gives the way the letter failed, so that each way counts as a shape of its own.
func (l shownLetter) Envelope() (map[string]any, error) {
	return map[string]any{l.GetGroupId(): true}, nil
}

func (l shownLetter) Properties() map[string]string { return l.GetBrokerProperties() }

func pickVaried(letters []*dlqv1.Letter, count int) (chosen []*dlqv1.Letter) {
	sample := stats.NewSample(hiddenMark)
	for i := 0; i < len(letters) && !sample.Full(stats.Failed); i++ {
		shown := shownLetter{letters[i]}
		sample.Add(stats.Failed, i, &expr.Input{Payload: shown, Around: shown, Message: shown.GetMessage()})
	}
	for _, i := range sample.PickVaried(count) {
		chosen = append(chosen, letters[i])
	}
	return chosen
}

// fixtureFiles returns a letter's files by name.
func fixtureFiles(letter *dlqv1.Letter) (map[string][]byte, error) {
	body, ending := fixtureBody(letter), ".bin"
	if json.Valid(body) {
		ending = ".json"
	} else if letter.GetMessage().GetText() != "" {
		ending = ".txt"
	}
	about := &dlqv1.Letter{
		Id: letter.GetId(), Route: letter.GetRoute(), GroupId: letter.GetGroupId(), Message: envelope.Copy(letter.GetMessage()),
		PayloadState: letter.GetPayloadState(), Envelopes: letter.GetEnvelopes(), BrokerProperties: letter.GetBrokerProperties(),
		Reason: letter.GetReason(), Error: letter.GetError(), Violations: letter.GetViolations(),
	}
	about.Message.Body, about.Message.Properties = nil, nil
	meta, err := display.JSON(about, protojson.MarshalOptions{})
	return map[string][]byte{letter.GetId() + ending: body, letter.GetId() + ".meta.json": []byte(display.Indent(string(meta)) + "\n")}, err
}

// writeFixtures writes nothing if it would change a file, unless it may overwrite.
func writeFixtures(folder string, letters []*dlqv1.Letter, overwrite bool) (paths []string, err error) {
	files := map[string][]byte{}
	for _, letter := range letters {
		own, err := fixtureFiles(letter)
		if err != nil {
			return nil, err
		}
		for name, data := range own {
			files[filepath.Join(folder, filepath.Base(name))] = data
		}
	}
	paths = slices.Sorted(maps.Keys(files))
	for _, path := range paths {
		existing, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if err == nil && !overwrite && !bytes.Equal(existing, files[path]) {
			return nil, exitf(exitFailed, "%s exists and differs, so nothing was written; add --overwrite to replace it", path)
		}
	}
	if err := os.MkdirAll(folder, 0o750); err != nil {
		return nil, err
	}
	for _, path := range paths {
		if err := os.WriteFile(path, files[path], 0o600); err != nil {
			return nil, err
		}
	}
	return paths, nil
}
