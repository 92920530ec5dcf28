package testbed

import "regexp"

// CardDigits matches the start of the card number 4111111111111111, or a long part of it.
// It passes over a 4111 in a timestamp, which is there by chance.
var CardDigits = regexp.MustCompile(`(^|[^\d.:])4111|41111111`)
