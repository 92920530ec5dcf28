// Package explain finds what sets failed messages apart. It is pure statistics: it does
// no I/O, and sees only what expressions see, so its caller redacts first.
//
// A Sample takes messages apart into fields. Each field gives conditions, such as a value,
// a type or a range. Contrast searches for the conditions that letters meet and healthy
// messages do not. With no healthy messages, Describe splits the letters by shape and by
// common values. Both work on a sample, and Segment.Test then counts exactly.
package explain
