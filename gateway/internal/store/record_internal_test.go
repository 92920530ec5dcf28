package store

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/timestamppb"
	"pgregory.net/rapid"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// anyHeader goes by the API's own description, so a new field is tested too.
var anyHeader = rapid.Custom(func(t *rapid.T) *dlqv1.Header {
	header := &dlqv1.Header{Name: rapid.String().Draw(t, "name"), Value: &dlqv1.Header_Text{Text: rapid.StringN(0, 200, -1).Draw(t, "text")}}
	fields := header.ProtoReflect().Descriptor().Fields()
	for _, i := range rapid.SliceOfN(rapid.IntRange(0, fields.Len()-1), 0, 2).Draw(t, "fields") {
		values := map[protoreflect.Kind]any{
			protoreflect.StringKind: "é", protoreflect.BytesKind: []byte{0xff}, protoreflect.Int64Kind: int64(-1), protoreflect.Uint64Kind: uint64(1),
			protoreflect.DoubleKind: 0.5, protoreflect.BoolKind: false, protoreflect.MessageKind: (&timestamppb.Timestamp{Seconds: 1}).ProtoReflect(),
		}
		header.ProtoReflect().Set(fields.Get(i), protoreflect.ValueOf(values[fields.Get(i).Kind()]))
	}
	return header
})

func TestARecordIsAnOrdinaryEncodedLetter(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letter := &dlqv1.Letter{
			IdempotencyKey: rapid.String().Draw(t, "key"), History: []*dlqv1.Event{{Detail: rapid.StringN(0, 300, -1).Draw(t, "detail")}},
			Message: &dlqv1.Message{
				IdValue: &dlqv1.Message_Id{Id: "a"}, Headers: rapid.SliceOfN(anyHeader, 0, 20).Draw(t, "headers"), Origin: &dlqv1.Origin{Address: "b"},
			},
		}
		ours, err := Encode(letter, nil)
		require.NoError(t, err)
		theirs, err := proto.Marshal(letter)
		require.NoError(t, err)

		byProto := &dlqv1.Letter{}
		require.NoError(t, proto.Unmarshal(ours.record, byProto))
		for _, read := range []*dlqv1.Letter{byProto, decodeRecord(ours.record), decodeRecord(theirs)} {
			require.True(t, proto.Equal(letter, read), "%v", read)
		}

		damaged := slices.Clone(ours.record)
		damaged[rapid.IntRange(0, len(damaged)-1).Draw(t, "place")] = rapid.Byte().Draw(t, "byte")
		if read, err := unmarshalRecord(damaged); err == nil {
			require.NoError(t, proto.Unmarshal(damaged, byProto))
			require.True(t, proto.Equal(byProto, read), "%v", read)
		}
	})
}

func TestAHeaderThatIsNotTextIsNotStoredAsText(t *testing.T) {
	header := &dlqv1.Header{Name: "a", Value: &dlqv1.Header_Text{Text: "\xff"}}
	_, err := Encode(&dlqv1.Letter{Message: &dlqv1.Message{Headers: []*dlqv1.Header{header}}, History: []*dlqv1.Event{{}}}, nil)
	require.ErrorContains(t, err, "UTF-8")
}
