package identity

import (
	"encoding/binary"

	dlqv1 "github.com/dlq-gateway/dlq/gen/go/dlq/v1"
)

// Place is a short hash of where a message lay in its source. The low bits stand for the
// source's incarnation, and are zero when that is unknown. Zero is an unknown place.
type Place int64

const incarnationMask = 1<<20 - 1

// PlaceOf returns the place of an origin.
func PlaceOf(origin *dlqv1.Origin) Place {
	position := OfOrigin(origin)
	if position == "" {
		return 0
	}
	place := hash63(position)&^incarnationMask | (incarnationMask + 1)
	if incarnation := origin.GetIncarnation(); incarnation != "" {
		place |= hash63(incarnation)&incarnationMask | 1
	}
	return place
}

func hash63(text string) Place {
	digest := DigestOf([]byte(text))
	return Place(binary.BigEndian.Uint64(digest[:]) >> 1)
}

// Differs says whether two places are known to be different.
func (p Place) Differs(other Place) bool {
	if p == 0 || other == 0 {
		return false
	}
	if p&incarnationMask == 0 || other&incarnationMask == 0 {
		return p&^incarnationMask != other&^incarnationMask
	}
	return p != other
}

// Same says whether two places are known to be the same.
func (p Place) Same(other Place) bool { return p != 0 && other != 0 && !p.Differs(other) }
