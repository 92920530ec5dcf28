package rabbitmq

import (
	"context"
	"regexp"
	"sync/atomic"
	"time"
)

// urlSeparator is a comma before a scheme. Any other comma can be part of a password.
var urlSeparator = regexp.MustCompile(`\s*,\s*((?:amqp|http)s?://)`)

// splitURLs splits a list of URLs that are separated by commas.
func splitURLs(list string) (urls []string) {
	start := 0
	for _, match := range urlSeparator.FindAllStringSubmatchIndex(list, -1) {
		urls, start = append(urls, list[start:match[0]]), match[2]
	}
	return append(urls, list[start:])
}

// failover is the nodes of a cluster. It stays with a node for as long as that works.
type failover[Node any] struct {
	all       []Node
	preferred atomic.Int64
}

// try calls use on one node after another, until it succeeds. The context must have
// a deadline. Each node gets a share of the time, so a silent one cannot use it all.
func (f *failover[Node]) try(ctx context.Context, use func(context.Context, Node) error) (err error) {
	deadline, _ := ctx.Deadline()
	first, count := f.preferred.Load(), int64(len(f.all))
	for tried := range count {
		i := (first + tried) % count
		share, cancel := context.WithTimeout(ctx, time.Until(deadline)/time.Duration(count-tried))
		err = use(share, f.all[i])
		cancel()
		if err == nil {
			f.preferred.Store(i)
			return nil
		}
	}
	return err
}
