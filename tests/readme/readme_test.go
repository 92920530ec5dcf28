// Package readme runs the README's own commands against the real binary.
package readme

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/dlq-gateway/dlq/policy"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/tests/testbed"
	"github.com/dlq-gateway/dlq/tests/testbed/gatewaybed"
)

// runBlock runs the README's block with this name, and decodes what it prints.
func runBlock(t *testing.T, g *gatewaybed.Gateway, name string, pause string, responses ...proto.Message) {
	t.Helper()
	if _, err := exec.LookPath("curl"); err != nil {
		testbed.Unavailable(t, "curl", err)
	}
	readme, err := os.ReadFile(filepath.Join(testbed.Root(t), "README.md"))
	require.NoError(t, err)
	block := regexp.MustCompile("(?s)<!-- tested: " + name + " -->\n```sh\n(.*?)```").FindSubmatch(readme)
	require.NotNil(t, block, "the README has no block %q", name)

	shell := exec.Command("sh", "-ec", pause+"\n"+strings.ReplaceAll(string(block[1]), "http://127.0.0.1:8080", g.URL))
	shell.Dir, shell.Stderr = t.TempDir(), os.Stderr
	output, err := shell.Output()
	require.NoError(t, err)
	printed := json.NewDecoder(strings.NewReader(string(output)))
	for _, response := range responses {
		var text json.RawMessage
		require.NoError(t, printed.Decode(&text), "%s", output)
		require.NoError(t, protojson.Unmarshal(text, response), "%s", text)
	}
	require.False(t, printed.More(), "%s", output)
}

func TestDemoCommands(t *testing.T) {
	t.Parallel()
	g := gatewaybed.Start(t, gatewaybed.Options{Args: []string{"--demo"}})
	var (
		groups        dlqv1.ListGroupsResponse
		plan, started dlqv1.CreateReplayResponse
		done          dlqv1.GetReplayResponse
	)
	// On a busy machine, the README's pause lasts as long as the replay needs.
	const pause = `sleep() { for _ in $(seq 600); do
		curl -s $DLQ/replays/1 | grep REPLAY_STATE_DONE | grep -q '"resolved": *"40"' && return; command sleep 0.1; done; }`
	runBlock(t, g, "demo", pause, &groups, &plan, &started, &done)

	require.Len(t, groups.GetGroups(), 2)
	bug, invalid := groups.GetGroups()[0], groups.GetGroups()[1]
	require.Equal(t, []any{"DiscountNotFound", int64(40)}, []any{bug.GetErrorType(), bug.GetCount()})
	require.Equal(t, []any{"/amount", int64(5)}, []any{invalid.GetPath(), invalid.GetCount()})

	require.Equal(t, int64(40), plan.GetReplay().GetCounts().GetPending())
	require.Len(t, plan.GetReplay().GetSkips(), 1)
	require.True(t, proto.Equal(&dlqv1.SkipCount{Cause: dlqv1.Skip_SKIP_STILL_INVALID, Count: 5}, plan.GetReplay().GetSkips()[0]))

	require.Equal(t, started.GetReplay().GetId(), done.GetReplay().GetId())
	require.Equal(t, dlqv1.ReplayState_REPLAY_STATE_DONE, done.GetReplay().GetState())
	require.True(t, proto.Equal(&dlqv1.ReplayCounts{Selected: 40, Sent: 40, Resolved: 40}, done.GetReplay().GetCounts()), "%v", &done)
}

func TestConsumerCommands(t *testing.T) {
	t.Parallel()
	g := gatewaybed.Start(t, gatewaybed.Options{})
	var (
		published     dlqv1.PublishResponse
		first, second dlqv1.ReceiveResponse
		nacked        dlqv1.NackResponse
		letters       dlqv1.ListLettersResponse
		replay        dlqv1.CreateReplayResponse
		acked         dlqv1.AckResponse
		last          dlqv1.GetLetterResponse
	)
	runBlock(t, g, "consume", "", &published, &first, &nacked, &letters, &replay, &second, &acked, &last)

	require.Equal(t, dlqv1.Action_ACTION_PUBLISHED, published.GetVerdicts()[0].GetAction())
	require.Equal(t, dlqv1.Action_ACTION_DEAD_LETTERED, published.GetVerdicts()[1].GetAction())
	for attempt, received := range []*dlqv1.ReceiveResponse{&first, &second} {
		require.Len(t, received.GetDeliveries(), 1)
		require.Equal(t, `{"order_id": 42}`, received.GetDeliveries()[0].GetMessage().GetText())
		require.EqualValues(t, attempt+1, received.GetDeliveries()[0].GetAttempt())
	}
	require.Equal(t, dlqv1.Action_ACTION_RETRY_SCHEDULED, nacked.GetVerdict().GetAction())
	require.Len(t, letters.GetLetters(), 2)
	require.Equal(t, dlqv1.State_STATE_DEAD, letters.GetLetters()[0].GetState())
	require.Equal(t, dlqv1.State_STATE_RETRYING, letters.GetLetters()[1].GetState())
	require.Equal(t, int64(1), replay.GetReplay().GetCounts().GetSelected())
	require.Equal(t, "2", acked.GetVerdicts()[0].GetLetterId())
	require.Equal(t, dlqv1.State_STATE_RESOLVED, last.GetLetter().GetState())
}

func TestLinksBetweenPagesLeadSomewhere(t *testing.T) {
	root := testbed.Root(t)
	var pages []string
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		found, err := filepath.Glob(filepath.Join(root, pattern))
		require.NoError(t, err)
		pages = append(pages, found...)
	}
	require.NotEmpty(t, pages)
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, page := range pages {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, match := range link.FindAllStringSubmatch(string(text), -1) {
			target := page
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, match[1])
			} else if match[2] != "" && !slices.Contains(anchors(t, target), match[2]) {
				t.Errorf("%s links to %s#%s, which is no heading", page, match[1], match[2])
			}
		}
	}
}

// anchors returns the fragments that lead to a page's headings.
func anchors(t *testing.T, page string) (found []string) {
	text, err := os.ReadFile(page)
	require.NoError(t, err)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(string(text), -1) {
		plain := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		found = append(found, strings.ReplaceAll(plain, " ", "-"))
	}
	return found
}

func TestTheConsoleOffersToForceWhatCanBeForced(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(testbed.Root(t), "gateway/internal/console/assets/ui/skips.js"))
	require.NoError(t, err)
	forcible, _, found := strings.Cut(string(text), "const explanations")
	require.True(t, found)
	for name, number := range dlqv1.Skip_value {
		require.Equal(t, policy.Forcible(dlqv1.Skip(number)), strings.Contains(forcible, name+":"), name)
	}
}

func TestEveryCauseToSkipIsExplained(t *testing.T) {
	for _, path := range []string{"docs/replay.md", "cmd/dlq/replay_print.go", "gateway/internal/console/assets/ui/skips.js"} {
		text, err := os.ReadFile(filepath.Join(testbed.Root(t), path))
		require.NoError(t, err)
		for name, number := range dlqv1.Skip_value {
			entry := regexp.MustCompile(name + ":|\\| `" + strings.TrimPrefix(name, "SKIP_") + "` \\|")
			if number != 0 && !entry.Match(text) {
				t.Errorf("%s does not explain %s", path, name)
			}
		}
	}
}
