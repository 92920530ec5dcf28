package rabbitmq

import (
	"math"
	"sync"
)

const (
	// windowBytes is about how much a consumer leaves unacknowledged: three batches.
	windowBytes = 24 << 20
	// firstWindow is the prefetch before any size is known.
	firstWindow = 3
	// maxGrowth keeps a few small messages from opening the window all the way.
	maxGrowth = 10
	// minTrialGap is the least number of deliveries between two tries to grow a
	// window that has not been seen full.
	minTrialGap = 64
)

// window tracks the deliveries of a channel, by their tags, and decides on its
// prefetch. AMQP limits that only in messages. So the window starts small, and
// grows while it is full of messages that are small enough.
type window struct {
	limit int

	mutex sync.Mutex
	// size is the prefetch of the current consumer, whose tags are those after base.
	size int
	base uint64
	// last is the latest tag, and acknowledged the count of all tags released.
	last, acknowledged uint64
	// open counts the current consumer's deliveries that are not acknowledged.
	open int
	// meanBytes is the mean size of about the latest size deliveries.
	meanBytes float64
	nextTrial uint64
	// held has the tags that Receive has returned and Ack has not seen.
	held map[uint64]struct{}
}

func newWindow(limit int) *window {
	return &window{limit: limit, size: min(firstWindow, limit), nextTrial: minTrialGap, held: map[uint64]struct{}{}}
}

// arrive counts the next delivery. It returns the tag that the delivery must have,
// and whether to try to grow.
func (w *window) arrive(bytes int64) (tag uint64, tryToGrow bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.last++
	w.open++
	w.meanBytes += (float64(bytes) - w.meanBytes) / float64(min(w.last, uint64(w.size)))
	// Steady acknowledgements can keep a window that is too small from ever looking full.
	due := w.last >= w.nextTrial
	if due {
		w.nextTrial = w.last + uint64(max(w.size, minTrialGap))
	}
	return w.last, (due || w.open >= w.size) && w.wanted() > w.size
}

// wanted returns the size that suits the recent messages. It ignores a small gain.
func (w *window) wanted() int {
	fitting := min(int(windowBytes/max(w.meanBytes, 1)), w.size*maxGrowth, w.limit)
	if fitting == w.limit || fitting >= 2*w.size {
		return fitting
	}
	return w.size
}

// grow counts later deliveries as those of a new consumer, and returns its prefetch.
// It does so only if the window is full, which proves that no delivery is on its way.
func (w *window) grow() (size int, grown bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.open < w.size || w.wanted() == w.size {
		return w.size, false
	}
	w.size, w.base, w.open = w.wanted(), w.last, 0
	return w.size, true
}

func (w *window) unacknowledged() int64 {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return int64(w.last - w.acknowledged)
}

func (w *window) hold(tags []uint64) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, tag := range tags {
		w.held[tag] = struct{}{}
	}
}

// release lets go of deliveries. One acknowledgement covers the tags up to
// through, below which nothing is held any more; the singles need one each.
// Tags released before are left out, as repeating one closes the channel.
func (w *window) release(tags []uint64) (through uint64, singles []uint64) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	released := make([]uint64, 0, len(tags))
	for _, tag := range tags {
		if _, held := w.held[tag]; !held {
			continue
		}
		delete(w.held, tag)
		released = append(released, tag)
		w.acknowledged++
		if tag > w.base {
			w.open--
		}
	}
	oldest := uint64(math.MaxUint64)
	for tag := range w.held {
		oldest = min(oldest, tag)
	}
	for _, tag := range released {
		if tag < oldest {
			through = max(through, tag)
		} else {
			singles = append(singles, tag)
		}
	}
	return through, singles
}
