// Package policy holds the gateway's decisions: why a message failed, which
// state follows which, when to retry and what to skip. It does no I/O, and is
// given the time and any randomness by its caller.
package policy
