// Package causes works out which failures have one cause.
//
// It has two stages. Mask and Shape are fixed: they turn one failure into a pattern,
// whose hash is stored with the letter as its variant. Merge then looks at many
// patterns together, and finds those that differ only in a value.
//
// A mask cannot be undone, so it hides only what is surely a value. Whatever could
// also be the name of a field or of another error is left to Merge.
package causes
