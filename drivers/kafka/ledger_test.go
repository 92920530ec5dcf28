package kafka

import (
	"encoding/hex"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
	"pgregory.net/rapid"

	"github.com/dlq-gateway/dlq/drivers/kafka/wire"
)

// Owners come and go, and each reads some way and acknowledges at random. Every
// owner must be given exactly the records that are not yet acknowledged.
func TestLedgerAcrossOwners(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var log []int64
		var end, committed int64
		for _, gap := range rapid.SliceOfN(rapid.Int64Range(0, 2), 1, 40).Draw(t, "gaps") {
			log, end = append(log, end+gap), end+gap+1
		}
		var note string
		acknowledged := map[int64]bool{}
		for range 6 {
			l := &ledger{next: committed, inherited: parseNote(note)}
			chosen := map[int64]bool{}
			for _, offset := range log[:rapid.IntRange(0, len(log)).Draw(t, "reach")] {
				if offset < committed {
					require.True(t, acknowledged[offset], "the commit passed offset %d", offset)
					continue
				}
				delivered := l.read(offset)
				require.Equal(t, !acknowledged[offset], delivered, "offset %d with note %q", offset, note)
				if delivered && rapid.Bool().Draw(t, "acknowledge") {
					chosen[offset], acknowledged[offset] = true, true
				}
			}
			if len(chosen) > 0 {
				l.acknowledge(chosen)
			}
			if l.dirty {
				committed, note = l.position()
			}
		}
	})
}

func TestNoteIsForgottenWhenTheLogIsCutBack(t *testing.T) {
	l := &ledger{next: 1, inherited: []span{{2, 3}}}
	for offset := range int64(3) {
		assert.True(t, l.read(offset), "offset %d", offset)
	}
}

func TestOffsetPassesWhatEarlierOwnersAcknowledged(t *testing.T) {
	l := &ledger{next: 1, inherited: []span{{2, 4}, {4, 5}, {6, 7}}}
	l.read(1)
	l.acknowledge(map[int64]bool{1: true})
	offset, note := l.position()
	assert.EqualValues(t, 5, offset)
	assert.Equal(t, []span{{6, 7}}, parseNote(note))
}

func TestNoteIsBounded(t *testing.T) {
	l, odd := &ledger{}, map[int64]bool{}
	for offset := range int64(10_000) {
		l.read(offset)
		odd[offset] = offset%2 == 1
	}
	l.acknowledge(odd)
	offset, note := l.position()
	assert.Zero(t, offset)
	assert.Less(t, len(note), 4096)
	assert.Equal(t, []span{{1, 2}, {3, 4}}, parseNote(note)[:2])
}

func TestStoredFormats(t *testing.T) {
	assert.Equal(t, "dlq1 5-7 9-10", formatNote([]span{{5, 7}, {8, 8}, {9, 10}}))
	for _, foreign := range []string{"", "member-1", "dlq2 5-7", "dlq1 7-5", "dlq1 5-7 1-2", "dlq1 5-7 x"} {
		assert.Empty(t, parseNote(foreign), foreign)
	}
	record := &kgo.Record{Partition: 2, Offset: 258, Timestamp: time.UnixMilli(255)}
	assert.Equal(t, "ab000000000000000000000000000000"+"00000002"+"0000000000000102", hex.EncodeToString(identity([16]byte{0xab}, record)))
	assert.Equal(t, "00000002"+"0000000000000102"+"00000000000000ff", hex.EncodeToString(identity([16]byte{}, record)[16:]))
}

func TestLossIsKeptInTheNoteForAWeek(t *testing.T) {
	noticed := time.Unix(1_700_000_000, 0)
	l := newLedger(2, "dlq1 3-5 8-9", noticed)
	l.skipDeleted(7, noticed)
	offset, spans := l.position()
	note := fitNote(spans, l.loss, maxNote)
	assert.EqualValues(t, 7, offset)
	require.Equal(t, "dlq1 8-9;lost 3 1700000000", note, "offsets 3 and 4 were acknowledged")

	next := newLedger(offset, note, noticed.Add(lossReportedFor))
	assert.Equal(t, []span{{8, 9}}, next.inherited)
	assert.Equal(t, l.loss, next.loss)
	assert.Zero(t, newLedger(offset, note, noticed.Add(lossReportedFor+time.Second)).loss)
}

func TestShortenedNoteClaimsNothingNew(t *testing.T) {
	spans := []span{{5, 7}, {90, 100}, {1000, 1234}}
	for limit := range 50 {
		note := fitNote(formatNote(spans), loss{records: 1, noticed: time.Unix(1, 0)}, limit)
		assert.LessOrEqual(t, len(note), limit)
		assert.Subset(t, spans, parseNote(note), note)
	}
}

func FuzzParseNote(f *testing.F) {
	f.Add("dlq1 5-7 9-10")
	f.Add("dlq1 9-9223372036854775808")
	f.Fuzz(func(t *testing.T, note string) {
		var reached int64
		for _, s := range parseNote(note) {
			require.True(t, reached <= s.start && s.start < s.end, "%v", s)
			reached = s.end
		}
	})
}

func FuzzParseSeeds(f *testing.F) {
	f.Add("a:9092, kafka://[::1]:9093")
	f.Add("user:secret@a:9092")
	f.Fuzz(func(t *testing.T, list string) {
		seeds, err := parseSeeds(list)
		require.Equal(t, err == nil, len(seeds) > 0)
		for _, seed := range seeds {
			require.Regexp(t, `^[^@/,]+:\d+$`, seed)
		}
	})
}

func FuzzReadPointer(f *testing.F) {
	f.Add([]byte("orders"), []byte("0"), []byte("7"))
	f.Add([]byte("\xff"), []byte("-1"), []byte("9223372036854775808"))
	f.Fuzz(func(t *testing.T, name, partition, offset []byte) {
		p, ok := readPointer(wire.Decode(&kgo.Record{Headers: []kgo.RecordHeader{
			{Key: sharePrefix + "topic", Value: name}, {Key: sharePrefix + "partition", Value: partition}, {Key: sharePrefix + "offset", Value: offset},
		}}))
		require.True(t, !ok || (p.topic != "" && p.partition >= 0 && p.offset >= 0), "%v", p)
	})
}
