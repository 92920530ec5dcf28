package servicebus

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/Azure/azure-sdk-for-go/sdk/messaging/azservicebus"
)

// sender is the link to one address, shared by the calls that publish there.
type sender struct {
	address string
	conn    *connection
	link    *azservicebus.Sender
	// unpartitioned is set only if the settings say so.
	unpartitioned bool
	// partitionsByID says that the id of a message with no key chooses its partition.
	// That is so on an entity with both partitions and duplicate detection.
	partitionsByID atomic.Bool
	// users is guarded by the broker's mutex.
	users int
}

// acquire returns an attached sender, to be given back with release.
func (b *broker) acquire(ctx context.Context, address string) (*sender, error) {
	if s := b.share(address, nil); s != nil {
		return s, nil
	}
	fresh, err := b.openSender(ctx, address)
	if err != nil {
		return nil, err
	}
	adminCtx, cancel := halfOf(ctx)
	defer cancel()
	known, err := b.destinationSettings(adminCtx, address)
	fresh.unpartitioned = err == nil && !known.partitioned
	fresh.partitionsByID.Store(known.partitioned && known.dedup > 0)
	s := b.share(address, fresh)
	if s != fresh {
		fresh.conn.close()
	}
	return s, nil
}

// share takes the live sender of an address, or else installs and takes fresh.
func (b *broker) share(address string, fresh *sender) *sender {
	b.mu.Lock()
	defer b.mu.Unlock()
	s := b.senders[address]
	if s == nil || s.conn.life.Err() != nil {
		if fresh == nil {
			delete(b.senders, address)
			return nil
		}
		s, b.senders[address] = fresh, fresh
	}
	s.users++
	return s
}

// release gives a sender back. One that is not reusable closes when its last user is done.
func (b *broker) release(s *sender, reusable bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !reusable && b.senders[s.address] == s {
		delete(b.senders, s.address)
	}
	s.users--
	if s.users == 0 && b.senders[s.address] != s {
		s.conn.end()
	}
}

func (b *broker) openSender(ctx context.Context, address string) (*sender, error) {
	conn, err := b.connect()
	if err != nil {
		return nil, err
	}
	s := &sender{address: address, conn: conn}
	if err := conn.setUp(ctx, func(ctx context.Context) (err error) {
		s.link, err = conn.client.NewSender(address, nil)
		if err == nil {
			_, err = s.link.NewMessageBatch(ctx, nil) // This attaches the link.
		}
		return err
	}); err != nil {
		conn.close()
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	return s, nil
}
