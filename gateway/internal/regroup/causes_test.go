package regroup_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/dlq-gateway/dlq/gateway/internal/regroup"
	"github.com/dlq-gateway/dlq/gateway/internal/store"
	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
	"github.com/dlq-gateway/dlq/policy"
	"github.com/dlq-gateway/dlq/tests/testbed"
)

const casesPerCause = 40

// cases returns the input of the programs in testdata.
func cases(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	pick := func(list string) string {
		choices := strings.Split(list, "|")
		return choices[random.IntN(len(choices))]
	}
	var lines strings.Builder
	for range casesPerCause {
		name := pick("Ann|Bob|José|Mei|Olu|Priya|Jean-Luc|Mark|Zoë|Ahmed|Mary Jane|Sven") + " " +
			pick("Lee|O'Brien|van der Berg|Smith|de la Cruz|Müller|Nguyen|Price|Kowalski|Okafor|Rossi|Tanaka Ito")
		word := pick("acme|globex|initech|umbrella|hooli|stark|wayne|wonka|tyrell|soylent|gringotts|cyberdyne|oscorp|vandelay|monarch|duff")
		bad := pick("12,50|abc|N/A|twelve|1 000|€5|none|12.5.1|--|tbd|ten euros|1O0|?|free")
		id := pick(fmt.Sprintf("ord-%d|%08x-%04x-4000-8000-%012x|A%dZ", random.IntN(1e6), random.Uint32(), random.IntN(1<<16), random.Int64N(1<<48), random.IntN(999)))
		sentence := pick("please leave it|ring twice and wait|don't knock|call me first|it is a gift so wrap it") + " " +
			pick("at the door|by the blue gate|before 5 pm|with my neighbour|if nobody is in|on Monday|thanks")
		city := pick("Paris|New York|São Paulo|Rio de Janeiro|Lagos|Ho Chi Minh City|Zürich|Osaka|Cape Town|Stoke-on-Trent|Lima|Oslo")
		fmt.Fprintf(&lines, "%s\t%s\t%s\t%s\t%d\t%s\t%s\n", name, word, bad, id, 2+random.IntN(900), sentence, city)
	}
	return lines.String()
}

type failure struct {
	cause   string
	variant policy.Group
}

func runProgram(t *testing.T, folder, input string, command []string) (failures []failure) {
	if _, err := exec.LookPath(command[0]); err != nil {
		testbed.Unavailable(t, command[0], err)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stderr, cmd.Env = filepath.Join("testdata", folder), strings.NewReader(input), &stderr, append(cmd.Environ(), "PYTHONUTF8=1")
	output, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	for line := range strings.Lines(string(output)) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 3)
		variant := policy.GroupOf(dlqv1.Reason_REASON_HANDLER_ERROR, &dlqv1.Error{Type: fields[1], Message: fields[2]}, nil)
		failures = append(failures, failure{fields[0], variant})
	}
	return failures
}

// grouping is a route's groups, without a store.
type grouping struct {
	links    store.Ancestry
	variants []policy.Group
}

// add takes in failures, and merges until nothing more does.
func (g *grouping) add(failures []failure) {
	for _, f := range failures {
		if !slices.Contains(g.variants, f.variant) {
			g.variants = append(g.variants, f.variant)
		}
	}
	for before := -1; before < len(g.links); {
		before = len(g.links)
		var groups []*store.RootGroup
		roots, texts := map[int64]*store.RootGroup{}, map[int64]store.GroupText{}
		for _, variant := range g.variants {
			id := g.links.Root(variant.ID)
			if roots[id] == nil {
				roots[id] = &store.RootGroup{ID: id, Merged: id != variant.ID}
				groups, texts[id] = append(groups, roots[id]), store.GroupText{Sample: variant, Pattern: g.links.Widen(variant.ID, variant.Pattern)}
			}
			roots[id].Variants = append(roots[id].Variants, variant.ID)
		}
		for _, link := range regroup.Links(groups, texts) {
			g.links[link.ID] = link
		}
	}
}

// score counts the causes that are exactly one group, which holds no other cause. mixed has those that share a group.
func score(t *testing.T, failures []failure, batch int) (exact, all int, mixed []string) {
	g := grouping{links: store.Ancestry{}}
	for part := range slices.Chunk(failures, batch) {
		g.add(part)
	}
	groupsOf, causesOf := map[string]map[int64]string{}, map[int64]map[string]bool{}
	for _, f := range failures {
		id := g.links.Root(f.variant.ID)
		if groupsOf[f.cause] == nil {
			groupsOf[f.cause] = map[int64]string{}
		}
		if causesOf[id] == nil {
			causesOf[id] = map[string]bool{}
		}
		groupsOf[f.cause][id], causesOf[id][f.cause] = g.links.Widen(f.variant.ID, f.variant.Pattern), true
	}
	for cause, groups := range groupsOf {
		shares := slices.ContainsFunc(slices.Collect(maps.Keys(groups)), func(id int64) bool { return len(causesOf[id]) > 1 })
		if shares {
			mixed = append(mixed, cause)
		}
		if len(groups) == 1 && !shares {
			exact++
			continue
		}
		patterns := slices.Sorted(maps.Values(groups))
		t.Logf("batches of %d: %q is %d groups (shared: %t): %q", batch, cause, len(groups), shares, patterns[:min(len(patterns), 5)])
	}
	return exact, len(groupsOf), mixed
}

// Each program is one route. Its failures are merged all at once, as after an import, and a few at a time, as they arrive.
func TestRealErrorsMakeOneGroupForEachCause(t *testing.T) {
	for seed, folder := range []string{"tuning", "heldout"} {
		t.Run(folder, func(t *testing.T) {
			batches := []int{1 << 20, 25}
			exact, all := make([]int, len(batches)), make([]int, len(batches))
			for _, command := range [][]string{
				{"java", "-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dsun.jnu.encoding=UTF-8", "Causes.java"},
				{"python3", "causes.py"}, {"node", "causes.mjs"}, {"go", "run", "./go"},
			} {
				failures := runProgram(t, folder, cases(uint64(seed)), command)
				for i, batch := range batches {
					good, causes, mixed := score(t, failures, batch)
					require.Greater(t, causes, 10, command[0])
					assert.Empty(t, mixed, "different causes must stay apart")
					exact[i], all[i] = exact[i]+good, all[i]+causes
				}
			}
			for i, batch := range batches {
				t.Logf("batches of %d: %d of %d causes are exactly one group", batch, exact[i], all[i])
				assert.GreaterOrEqual(t, 10*exact[i], 9*all[i])
			}
		})
	}
}
