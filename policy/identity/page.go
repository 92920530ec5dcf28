package identity

// The lengths of the lookup keys whose entry ends with an eight-byte sequence number.
const (
	natsEntryLength  = 22
	kafkaEntryLength = 33
)

// Page names the lookup keys of some neighbouring places in a queue or a source.
// The zero value stands for a key that has no neighbours.
type Page struct{ head, tail string }

// String returns the stored form.
func (p Page) String() string { return p.head + p.tail }

// PageOf returns a lookup key's page, and its slot there. Different keys can share both.
func PageOf(lookup string) (page Page, slot byte) {
	last := len(lookup) - 1
	switch {
	case len(lookup) == natsEntryLength && lookup[0] == 'e':
		// This leaves out the message's time, which comes before its sequence number.
		return Page{lookup[:6], lookup[14:last]}, lookup[last]
	case len(lookup) == kafkaEntryLength && lookup[0] == 'e':
		return Page{head: lookup[:last]}, lookup[last]
	case len(lookup) > 6 && lookup[0] == 'o':
		// The slot is the last two digits of the position.
		return Page{head: lookup[:last-1]}, lookup[last-1]<<4 | lookup[last]&0xf
	}
	return Page{}, 0
}
